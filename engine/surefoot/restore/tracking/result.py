"""What the simulator made of a clip."""

from dataclasses import dataclass, replace
from functools import cached_property

import mujoco
import numpy as np
from scipy.ndimage import distance_transform_edt

from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...core.physics_report import HelpedSpan
from ...core.runs import find_runs
from .simulation.model import qpos_to_motion
from .simulation.rollout import GENTLE_RESIDUAL, Rollout
from .tracker import BLEND_FRAMES, Tracker

SPAN_GAP_SECONDS = 0.4


@dataclass(frozen=True)
class TrackingResult:
    """`take` followed `tracker.target`. Its `controls` replay in `model`, as docs/how-it-works.md shows."""

    tracker: Tracker
    take: Rollout
    adaptation_seconds: float = 0.0

    @property
    def model(self) -> mujoco.MjModel:
        return self.tracker.course.models[0]

    @cached_property
    def motion(self) -> Motion:
        """The simulated motion, blended into the target wherever that stands in."""
        target, simulated = self.tracker.target, self.take.simulated
        performed = qpos_to_motion(self.take.states["qpos"], target.fps, target.skeleton)
        if simulated.all():
            return performed
        stand_in = target.shifted(-np.pad(self.take.states["drift"], ((0, 0), (0, 1))))
        share = np.minimum(distance_transform_edt(simulated) / BLEND_FRAMES, 1)[:, None]
        share = share**2 * (3 - 2 * share)
        turns = matrix_to_rotvec(transpose(stand_in.rotations) @ performed.rotations)
        return replace(
            stand_in,
            rotations=stand_in.rotations @ rotvec_to_matrix(share[..., None] * turns),
            root=stand_in.root + share * (performed.root - stand_in.root),
        )


def find_helped_spans(simulated: np.ndarray, held_up: np.ndarray, help_bw: np.ndarray, fps: float) -> list[HelpedSpan]:
    """Where the helper was more than gentle, or the target stood in. Neighbours are joined, under the worse name."""
    groups: list[list[int]] = []
    for start, stop in find_runs(~simulated | (help_bw > GENTLE_RESIDUAL + 1e-9)):
        if groups and start - groups[-1][1] < SPAN_GAP_SECONDS * fps:
            groups[-1][1] = stop
        else:
            groups.append([start, stop])

    def name(frames: slice) -> str:
        return "held up" if held_up[frames].any() else "helping force" if simulated[frames].all() else "not simulated"

    return [HelpedSpan(start, stop - 1, name(slice(start, stop))) for start, stop in groups]
