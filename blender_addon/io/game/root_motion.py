"""Separates a take's travel and heading from its pose, for a game's root bone."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...core.formats.inference.smoothing import smooth_gaussian
from ...core.motion.rotations import yaw_matrix
from ...core.motion.transforms import make_transforms, normalise
from .takes import GameTake

RootMotion = Literal["AS_ANIMATED", "ROOT", "IN_PLACE"]


@dataclass(frozen=True)
class RootMotionSettings:
    smoothing: float = 0.3  # s; slower movement of the hips is travel, and faster movement is sway
    steady_travel: float = 0.25  # trunk lengths from a constant velocity within which the root keeps to that
    steady_heading: float = 0.35  # radians, the same for a constant turn
    steepest_tilt: float = 1.75  # radians; a body that is tipped further has no heading of its own


_SETTINGS = RootMotionSettings()


def move_root(
    take: GameTake, choice: RootMotion, root: str, rest: np.ndarray, landmarks: tuple[str, str, str], fps: float
) -> GameTake:
    """`rest` (4, 4) is the root bone's in the world. `landmarks` are the bones of the left hip, right hip and head.

    With "ROOT" only the root bone moves. With "IN_PLACE" it stands still, and the body is brought over it.
    """
    left, right, head = (take.poses[name][:, :3, 3] for name in landmarks)
    travel, heading = measure_root_motion(left, right, head, fps)
    origin = rest[:3, 3] * [1, 1, 0]
    if choice == "ROOT":
        carried = make_transforms(yaw_matrix(heading), travel) @ make_transforms(np.eye(3), -origin) @ rest
        return replace(take, poses=take.poses | {root: carried})
    back = make_transforms(np.eye(3), origin - travel)
    poses = {name: back @ pose for name, pose in take.poses.items()}
    return replace(take, poses=poses | {root: np.broadcast_to(rest, back.shape)})


def measure_root_motion(
    left: np.ndarray, right: np.ndarray, head: np.ndarray, fps: float, settings: RootMotionSettings = _SETTINGS
) -> tuple[np.ndarray, np.ndarray]:
    """From the paths (T, 3) of the hips and the head: the travel (T, 3) at z = 0, and the turn (T,) since the start."""
    hips, across = (left + right) / 2, normalise(left - right)
    back = normalise(np.cross(head - hips, across))
    # The twist about the vertical. Unlike the direction of any one axis, it does not flip in a somersault or cartwheel.
    twist = across[:, 0] + back[:, 1] + 1j * (across[:, 1] - back[:, 0])
    known = np.flatnonzero(np.abs(twist) > 1 + np.cos(settings.steepest_tilt))
    rows = np.arange(len(hips))
    heading = np.interp(rows, known, np.unwrap(np.angle(twist[known]))) if len(known) else np.zeros(len(hips))
    trunk, sigma = np.linalg.norm(head - hips, axis=1).mean(), settings.smoothing * fps
    travel = _remove_sway(hips * [1, 1, 0], settings.steady_travel * trunk, sigma)
    return travel, _remove_sway(heading[:, None] - heading[0], settings.steady_heading, sigma)[:, 0]


def _remove_sway(path: np.ndarray, steady: float, sigma: float) -> np.ndarray:
    """A smooth `path` (T, N) with the same ends, so that a cycle still closes. It is straight if it nearly was."""
    straight = np.linspace(path[0], path[-1], len(path))
    if np.linalg.norm(path - straight, axis=1).max() < steady:
        return straight
    reach = round(3 * sigma) + 1
    bends = np.pad(path - straight, ((reach, reach), (0, 0)), mode="reflect", reflect_type="odd")
    return straight + smooth_gaussian(bends, sigma)[reach:-reach]
