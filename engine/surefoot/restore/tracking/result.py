"""The result of tracking a clip."""

from dataclasses import dataclass, replace
from functools import cached_property

import mujoco
import numpy as np
from scipy.ndimage import distance_transform_edt

from ...core.motion.motion import Motion
from ...core.motion.resampling import slerp
from ...core.physics_report import HelpedSpan
from ...core.replay import Replay
from ...core.runs import find_runs
from ...core.scene.mjcf import qpos_to_motion
from .controller.layout import DOFS
from .simulation.rollout import GENTLE_RESIDUAL, Rollout
from .tracker import Tracker

SPAN_GAP_SECONDS = 0.4
"""The report joins helped spans that are closer than this."""


@dataclass(frozen=True)
class TrackingResult:
    """A rollout and the tracker that made it. After adaptation, `tracker.target` may be a refined target."""

    tracker: Tracker
    rollout: Rollout
    adaptation_seconds: float = 0.0

    @property
    def model(self) -> mujoco.MjModel:
        return self.tracker.table.models[0]

    @cached_property
    def motion(self) -> Motion:
        """The simulated motion, blended into the target around the frames that were not simulated."""
        target, states, is_simulated = self.tracker.target, self.rollout.states, self.rollout.simulated
        simulated = qpos_to_motion(states["qpos"], target.fps, target.skeleton)
        if is_simulated.all():
            return simulated
        fallback = target.shifted(-np.pad(states["drift"], ((0, 0), (0, 1))))
        share = np.minimum(distance_transform_edt(is_simulated) / self.tracker.settings.blend_frames, 1)[:, None]
        share = share**2 * (3 - 2 * share)
        return replace(
            fallback,
            rotations=slerp(fallback.rotations, simulated.rotations, share[..., None]),
            root=fallback.root + share * (simulated.root - fallback.root),
        )

    def make_replay(self, result_frames: np.ndarray) -> Replay:
        """Only what MuJoCo needs, so that a restore's result does not keep the tracker's tables and states alive."""
        states, controls = self.rollout.states, self.rollout.controls[:-1]
        props = states["props"][..., : self.model.nv - DOFS]
        return Replay(
            model_xml=self.tracker.table.model_xmls[0],
            qpos=np.hstack([states["qpos"], props[:, 0]]),
            qvel=np.hstack([states["qvel"], props[:, 1]]),
            ctrl=controls[..., 6:],
            residual_wrench=controls[..., :6],
            simulated=self.rollout.simulated,
            result_frames=result_frames,
        )


def find_helped_spans(
    simulated: np.ndarray, held_up: np.ndarray, residual_bw: np.ndarray, fps: float
) -> list[HelpedSpan]:
    """The spans that needed more than the gentle residual, or were not simulated. Each array is (T,).

    `held_up` marks frames that nothing was found to carry. Neighbouring spans are joined, under the worse label.
    """
    groups: list[list[int]] = []
    for start, stop in find_runs(~simulated | (residual_bw > GENTLE_RESIDUAL + 1e-9)):
        if groups and start - groups[-1][1] < SPAN_GAP_SECONDS * fps:
            groups[-1][1] = stop
        else:
            groups.append([start, stop])

    def label(frames: slice) -> str:
        return "held up" if held_up[frames].any() else "helping force" if simulated[frames].all() else "not simulated"

    return [HelpedSpan(start, stop - 1, label(slice(start, stop))) for start, stop in groups]
