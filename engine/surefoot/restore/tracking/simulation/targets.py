"""The motions to track, as one table of frames for the compiled controller, with a MuJoCo model for each motion."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.interpolate import CubicSpline

from ....core.motion.motion import Motion
from ....core.motion.rotations import make_continuous, matrix_to_rotvec, quaternion_to_matrix, rotate, transpose
from ....core.scene.body import GRAVITY, Body
from ....core.scene.mjcf import BODY_OF_JOINT, MJCF_SETTINGS, MjcfSettings, motion_to_qpos, write_mjcf
from ...trajopt.interpolation import fit_resting_slopes
from ..controller.gains import GAINS, ControllerGains
from ..controller.layout import QPOS, SIM_STATE, STEPS_PER_FRAME, TARGET_FRAME
from ..controller.regulator import fill_regulator
from .scene import EMPTY_SCENE, SimulatedScene, make_floor_frames


@dataclass(frozen=True)
class TrackingTask:
    """An adult-sized `target` to track, in a `scene` whose floor is at z = 0.

    skipped: (T,) frames that no body could perform, and that are not tried.
    """

    target: Motion
    skipped: np.ndarray | bool = False
    scene: SimulatedScene = EMPTY_SCENE

    def write_mjcf(self, settings: MjcfSettings) -> str:
        timestep = 1 / (self.target.fps * STEPS_PER_FRAME)
        return write_mjcf(Body(self.target.skeleton), timestep, self.scene.world, settings)


class TargetTable:
    """The frames of all `tasks`, end to end, for a controller with these `gains`.

    frames: a `TARGET_FRAME` record for each frame.
    scenes: the `SCENE_FRAME` records that those refer to. The first is the bare floor.
    starts, ends: the first and last row of each clip.
    clips: the clip of each row.
    """

    def __init__(
        self, tasks: Sequence[TrackingTask], gains: ControllerGains = GAINS, model: MjcfSettings = MJCF_SETTINGS
    ) -> None:
        self.targets, self.gains = [task.target for task in tasks], gains
        self.model_xmls = [task.write_mjcf(model) for task in tasks]
        self.models = [mujoco.MjModel.from_xml_string(xml) for xml in self.model_xmls]
        tables = [_tabulate_frames(task, each, gains) for task, each in zip(tasks, self.models, strict=True)]
        self.frames = np.concatenate(tables, dtype=TARGET_FRAME)
        lengths = np.array([len(target) for target in self.targets])
        self.ends = lengths.cumsum() - 1
        self.starts = self.ends + 1 - lengths
        self.clips = np.repeat(np.arange(len(tasks)), lengths)
        self.model_settings, self.scenes = model, make_floor_frames(1)
        for task, start in zip(tasks, self.starts, strict=True):
            if (own := task.scene.frames) is not None:
                self.frames["scene_row"][start : start + len(own)] = len(self.scenes) + np.arange(len(own))
                self.scenes = np.concatenate([self.scenes, own], dtype=own.dtype)

    def make_states(self, frames: np.ndarray, drift: np.ndarray | float = 0.0) -> np.ndarray:
        """A `SIM_STATE` with the target's pose and velocity for each of `frames`, `drift` (2,) metres behind it."""
        values, slopes, curvatures = self.frames["curves"][frames, :, :QPOS].astype(float).swapaxes(0, 1)
        # MuJoCo's velocity is that of half a step earlier.
        rates = (slopes - curvatures / (2 * STEPS_PER_FRAME)) * self.frames["fps"][frames, None]
        # A joint's angular velocity is the vector part of 2 conj(q) dq/dt.
        q, dq = (each[:, 3:].reshape(len(frames), -1, 4) for each in (values, rates))
        spins = 2 * (q[..., :1] * dq[..., 1:] - dq[..., :1] * q[..., 1:] - np.cross(q[..., 1:], dq[..., 1:]))
        states = np.zeros(len(frames), SIM_STATE)
        states["qpos"], states["drift"] = values, drift
        states["qpos"][:, :2] -= drift
        states["qvel"] = np.concatenate([rates[:, :3], spins.reshape(len(frames), -1)], axis=1)
        scenes = self.scenes[self.frames["scene_row"][frames]]
        states["qpos"][:, 2] -= (scenes["hover"] * scenes["normals"][..., 2]).min(1)  # out of what it has sunk into
        props, rate = scenes["props"], STEPS_PER_FRAME * self.frames["fps"][frames, None]
        states["props"][:, 0], states["props"][:, 1] = props[:, 0], (props[:, 1] - props[:, 0]) * rate
        return states


def _tabulate_frames(task: TrackingTask, model: mujoco.MjModel, gains: ControllerGains) -> np.ndarray:
    target = task.target
    body, count = Body(target.skeleton), len(target)
    joints, rotations = target.in_world()
    points, qpos = body.carry(joints, rotations), motion_to_qpos(target)
    qpos[:, 3:] = make_continuous(qpos[:, 3:].reshape(count, -1, 4)).reshape(count, -1)
    values = np.concatenate([qpos, points.reshape(count, -1)], axis=1)
    # Not-a-knot ends: the resampler's natural spline would misjudge the first velocity of a clip that starts in flight.
    slopes = CubicSpline(np.arange(count), values)(np.arange(count), 1)
    levels = task.scene.measure_levels(points, body.point_radii)
    heights = body.heights(points) - levels
    slopes[:, QPOS:] = fit_resting_slopes(points, heights, slopes[:, QPOS:].reshape(points.shape)).reshape(count, -1)
    frames = np.zeros(count, TARGET_FRAME)
    frames["curves"] = np.stack([values, slopes, _difference_at_frames(np.diff(values, axis=0))], axis=1)
    frames["joints"], frames["radii"], frames["fps"] = joints, body.point_radii, target.fps
    frames["resting"], frames["may_drift"] = body.point_radii + levels, task.scene.is_open
    if task.scene.frames is not None:
        frames["may_drift"] &= ~task.scene.frames["held"].any(1)
    frames["heading"] = _compute_heading(rotations[:, 0])
    frames["centre"], momentum = _compute_momentum(model, joints, rotations, target.fps)
    _fill_momentum_rates(frames, momentum, (heights < gains.down_height).any(1), gains)
    fill_regulator(frames, body, heights < gains.down_height, gains)
    return frames


def _difference_at_frames(between_frames: np.ndarray) -> np.ndarray:
    """(T, K) from (T - 1, K) values that belong between frames. The first and last frame copy their neighbours."""
    return np.pad(np.diff(between_frames, axis=0), ((1, 1), (0, 0)), mode="edge")


def _compute_heading(pelvis: np.ndarray) -> np.ndarray:
    """(T, 2) the body's left as a horizontal unit vector. It stays defined through a flip, and while lying down."""
    left = pelvis[:, :2, 0] + pelvis[:, 1::-1, 2] * [-1, 1] * pelvis[:, 2:, 1] + 1e-6
    return left / np.linalg.norm(left, axis=1, keepdims=True)


def _compute_momentum(
    model: mujoco.MjModel, joints: np.ndarray, rotations: np.ndarray, fps: float
) -> tuple[np.ndarray, np.ndarray]:
    """The centre of mass (T, 3), and the linear and angular momentum for each kg between the frames (T - 1, 6).

    These use the model's own inertias, which differ a little from the optimiser's point masses.
    """
    masses = model.body_mass[BODY_OF_JOINT]
    positions = joints + rotate(rotations, model.body_ipos[BODY_OF_JOINT])
    centre = masses @ positions / masses.sum()
    arms, axes = positions - centre[:, None], rotations @ quaternion_to_matrix(model.body_iquat[BODY_OF_JOINT])
    spins = matrix_to_rotvec(transpose(axes[:-1]) @ axes[1:]) * model.body_inertia[BODY_OF_JOINT]
    angular = (rotate(axes[:-1] + axes[1:], spins) / 2 + masses[:, None] * np.cross(arms[:-1], arms[1:])).sum(1)
    return centre, np.concatenate([np.diff(centre, axis=0), angular / masses.sum()], axis=1) * fps


def _fill_momentum_rates(frames: np.ndarray, momentum: np.ndarray, down: np.ndarray, gains: ControllerGains) -> None:
    """`down` (T,) is False in flight. Most of the force at a lift-off or landing is moved to the side with contact."""
    fps = frames["fps"][0]
    rates = _difference_at_frames(momentum) * fps
    frames["lifts_off"] = lifts_off = np.append(down[:-1] & ~down[1:], False)
    lands = np.append(False, down[1:] & ~down[:-1])
    shares = gains.early_push_share * lifts_off - gains.late_push_share * lands
    moved = shares[:, None] * (rates + GRAVITY * np.eye(6)[2])
    frames["rate_before"], frames["rate_after"] = rates + moved, rates - moved
    frames["momentum"] = np.concatenate([momentum, momentum[-1:]]) - frames["rate_after"] / (2 * fps)
