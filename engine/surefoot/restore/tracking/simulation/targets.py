"""A motion to track, and what it stands on.

The motions to track, as one table of frames, with a MuJoCo model for each.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.interpolate import CubicSpline

from ....core.motion.motion import Motion
from ....core.motion.rotations import make_continuous, matrix_to_rotvec, quaternion_to_matrix, rotate, transpose
from ....core.scene.body import GRAVITY, Body
from ....core.scene.contacts import Support
from ...trajopt.interpolation import fit_resting_slopes
from ..controller import gains
from ..controller.layout import QPOS, SIM_STATE, STEPS_PER_FRAME, TARGET_FRAME
from .model import BODY_OF_JOINT, build_model, motion_to_qpos


@dataclass(frozen=True)
class TrackingTask:
    """For an adult-sized `target`, over a floor at z = 0.

    skipped: (T,) frames that no body could perform, which are not even tried.
    levels: (T, 42) the height of the ground under each of the body's points, where `blocks` stand on the floor.
    """

    target: Motion
    skipped: np.ndarray | bool = False
    levels: np.ndarray | float = 0.0
    blocks: Sequence[Support] = ()


class TargetTable:
    """Clip c has the frames from `starts[c]` to `ends[c]`, inclusive. `clips` gives each frame's."""

    def __init__(self, settings: Sequence[TrackingTask]) -> None:
        self.targets = targets = [setting.target for setting in settings]
        self.models = [
            build_model(Body(target.skeleton), 1 / (target.fps * STEPS_PER_FRAME), setting.blocks)
            for target, setting in zip(targets, settings, strict=True)
        ]
        self.frames = np.concatenate(list(map(_frames_of, settings, self.models)), dtype=TARGET_FRAME)
        lengths = np.array([len(each) for each in targets])
        self.ends = lengths.cumsum() - 1
        self.starts = self.ends + 1 - lengths
        self.clips = np.repeat(np.arange(len(targets)), lengths)

    def start(self, frames: np.ndarray, drift: np.ndarray | float = 0.0) -> np.ndarray:
        """States on the target, `drift` (2,) behind it."""
        values, slopes, bends = self.frames["curves"][frames, :, :QPOS].astype(float).swapaxes(0, 1)
        speeds = (slopes - bends / (2 * STEPS_PER_FRAME)) * self.frames["fps"][frames, None]
        turns, turning = (each[:, 3:].reshape(len(frames), -1, 4) for each in (values, speeds))
        spins = turns[..., :1] * turning[..., 1:] - turning[..., :1] * turns[..., 1:]
        spins -= np.cross(turns[..., 1:], turning[..., 1:])
        states = np.zeros(len(frames), SIM_STATE)
        states["qpos"], states["drift"] = values, drift
        states["qpos"][:, :2] -= drift
        states["qvel"] = np.concatenate([speeds[:, :3], 2 * spins.reshape(len(frames), -1)], axis=1)
        return states


def _frames_of(setting: TrackingTask, model: mujoco.MjModel) -> np.ndarray:
    target = setting.target
    body, count = Body(target.skeleton), len(target)
    joints, rotations = target.in_world()
    points, qpos = body.carry(joints, rotations), motion_to_qpos(target)
    qpos[:, 3:] = make_continuous(qpos[:, 3:].reshape(count, -1, 4)).reshape(count, -1)
    values = np.concatenate([qpos, points.reshape(count, -1)], axis=1)
    slopes = CubicSpline(np.arange(count), values)(np.arange(count), 1)
    heights = body.heights(points) - setting.levels
    slopes[:, QPOS:] = fit_resting_slopes(points, heights, slopes[:, QPOS:].reshape(points.shape)).reshape(count, -1)
    frames = np.zeros(count, TARGET_FRAME)
    frames["curves"] = np.stack([values, slopes, _changes(np.diff(values, axis=0))], axis=1)
    frames["joints"], frames["radii"], frames["fps"] = joints, body.point_radii, target.fps
    frames["resting"], frames["may_drift"] = body.point_radii + setting.levels, not setting.blocks
    frames["heading"] = _heading(rotations[:, 0])
    _fill_momentum(frames, model, joints, rotations, (heights < gains.DOWN_HEIGHT).any(1))
    return frames


def _changes(between_frames: np.ndarray) -> np.ndarray:
    return np.pad(np.diff(between_frames, axis=0), ((1, 1), (0, 0)), mode="edge")


def _heading(pelvis: np.ndarray) -> np.ndarray:
    """(T, 2) the body's left along the floor. It holds through a flip, and through lying down."""
    left = pelvis[:, :2, 0] + pelvis[:, 1::-1, 2] * [-1, 1] * pelvis[:, 2:, 1] + 1e-6
    return left / np.linalg.norm(left, axis=1, keepdims=True)


def _fill_momentum(
    frames: np.ndarray, model: mujoco.MjModel, joints: np.ndarray, rotations: np.ndarray, down: np.ndarray
) -> None:
    """With the model's own inertias. The optimiser's are those of point masses."""
    fps, masses = frames["fps"][0], model.body_mass[BODY_OF_JOINT]
    places = joints + rotate(rotations, model.body_ipos[BODY_OF_JOINT])
    frames["centre"] = centre = masses @ places / masses.sum()
    arms, axes = places - centre[:, None], rotations @ quaternion_to_matrix(model.body_iquat[BODY_OF_JOINT])
    spins = matrix_to_rotvec(transpose(axes[:-1]) @ axes[1:]) * model.body_inertia[BODY_OF_JOINT]
    angular = (rotate(axes[:-1] + axes[1:], spins) / 2 + masses[:, None] * np.cross(arms[:-1], arms[1:])).sum(1)
    between = np.concatenate([np.diff(centre, axis=0), angular / masses.sum()], axis=1) * fps
    pushes = _changes(between) * fps

    frames["lifts_off"] = lifts_off = np.append(down[:-1] & ~down[1:], False)
    lands = np.append(False, down[1:] & ~down[:-1])
    frames["about_to_fly"] = np.convolve(lifts_off, np.ones(gains.TAKE_OFF_FRAMES + 1))[gains.TAKE_OFF_FRAMES :] > 0
    moved = (gains.EARLY_PUSH * lifts_off - gains.LATE_PUSH * lands)[:, None] * (pushes + GRAVITY * np.eye(6)[2])
    frames["push_before"], frames["push_after"] = pushes + moved, pushes - moved
    frames["momentum"] = np.concatenate([between, between[-1:]]) - frames["push_after"] / (2 * fps)
