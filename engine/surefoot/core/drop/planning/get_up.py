"""Goal poses that take a fallen body back to its feet."""

import math

import numpy as np

from ...motion.mirror import mirror_joints, mirror_motion, mirror_skeleton
from ...motion.motion import Motion
from ...motion.resampling import NATIVE_FPS
from ...motion.rotations import yaw_matrix
from ...motion.skeleton import JOINT_NAMES, Skeleton
from ...nn import Weights, load_weights
from ..range_of_motion import compute_pelvis_axes
from .get_up_model import SECONDS, generate_poses, place_on_floor

LATEST_ENTRY_SECONDS = 2.1
"""The latest time at which the model's get-up may be entered. It is on its hands and knees by then."""
STIRRING_SECONDS = 0.4
"""How long the get-up takes to reach its full speed."""
LEAST_SECONDS = 3.0
"""A get-up that is entered late is slowed to last this long."""
ROLL_LEVER = 0.25
"""Metres of misfit that a radian of roll counts as. Joints near the spine hardly tell the back from the front."""

_JOINT_WEIGHTS = np.array([0.05 if name.endswith(("elbow", "wrist", "ankle", "foot")) else 1.0 for name in JOINT_NAMES])
_JOINT_WEIGHTS /= _JOINT_WEIGHTS.sum()  # for aligning a pose with the body


def plan_get_up(
    positions: np.ndarray,
    skeleton: Skeleton,
    floor_height: float = 0.0,
    style: float = 0.0,
    weights: Weights | None = None,
) -> Motion:
    """From the joints (22, 3) of a fallen body to standing, in 3 to 4 s at 30 fps, on a level floor.

    It starts at rest, in the model's pose that is most like the body's, placed where the body lies. The limbs
    of the two differ, so ease toward the first goals. `style` runs from -1 to 1.
    """
    weights = weights or load_weights("get_up")
    ways = (skeleton, positions), (mirror_skeleton(skeleton), mirror_joints(positions))
    entries = np.arange(0, LATEST_ENTRY_SECONDS, 1 / NATIVE_FPS)
    misfits = np.zeros((len(ways), len(entries)))
    for row, (bones, joints) in zip(misfits, ways, strict=True):
        poses = generate_poses(weights, bones, style, entries).in_world()[0]
        row += _align_on_floor(poses, joints - [0, 0, floor_height])[2]
        row += (ROLL_LEVER * skeleton.size) ** 2 * ((_measure_roll(poses) - _measure_roll(joints)) ** 2).sum(-1)
    way, entry = np.unravel_index(misfits.argmin(), misfits.shape)
    motion = generate_poses(weights, ways[way][0], style, _schedule_frames(entries[entry]))
    motion = place_on_floor(mirror_motion(motion).rotations, skeleton) if way else motion
    (yaw,), (shift,), _ = _align_on_floor(motion[:1].in_world()[0], positions)
    return motion.turned(yaw_matrix(yaw)).shifted(np.array([shift.real, shift.imag, floor_height]))


def _measure_roll(poses: np.ndarray) -> np.ndarray:
    """(..., 3) the world's up direction, in the pelvis's axes."""
    return compute_pelvis_axes(poses)[..., 2]


def _schedule_frames(entry: float) -> np.ndarray:
    """The model's time in each frame."""
    frames = math.ceil(max(SECONDS - entry + STIRRING_SECONDS / 2, LEAST_SECONDS) * NATIVE_FPS)
    pace = np.minimum(np.arange(frames) / (STIRRING_SECONDS * NATIVE_FPS), 1)
    return entry + (SECONDS - entry) * np.cumsum(pace) / pace.sum()


def _align_on_floor(poses: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each of `poses` (T, 22, 3): the yaw and the shift, as x + iy, that best fit `positions`, and the misfit."""
    level, wanted = poses[..., 0] + 1j * poses[..., 1], positions[:, 0] + 1j * positions[:, 1]
    yaws = np.angle(
        (level - (level @ _JOINT_WEIGHTS)[:, None]).conj() @ (_JOINT_WEIGHTS * (wanted - wanted @ _JOINT_WEIGHTS))
    )
    apart = wanted - level * np.exp(1j * yaws)[:, None]
    shifts = apart @ _JOINT_WEIGHTS
    return (
        yaws,
        shifts,
        (np.abs(apart - shifts[:, None]) ** 2 + (poses[..., 2] - positions[:, 2]) ** 2) @ _JOINT_WEIGHTS,
    )
