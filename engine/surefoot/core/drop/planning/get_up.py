"""Goal poses that take a fallen body back to its feet."""

import math

import numpy as np

from ...motion.mirror import mirror_joints, mirror_motion, mirror_skeleton
from ...motion.motion import Motion
from ...motion.resampling import NATIVE_FPS
from ...motion.rotations import yaw_matrix
from ...motion.skeleton import JOINT_NAMES, Skeleton
from ...nn import Weights, load_weights
from ..character.particles import ANKLES, HORIZONTAL, KNEES, UP, compute_heading
from ..range_of_motion import compute_pelvis_axes
from .get_up_model import SECONDS, generate_poses, place_on_floor

LATEST_ENTRY_SECONDS = 2.1
"""The latest time at which the model's get-up may be entered. It is on its hands and knees by then."""
STIRRING_SECONDS = 0.4
"""How long the get-up takes to reach its full speed."""
LEAST_SECONDS = 3.0
"""A get-up that is entered late is slowed to last this long."""
CROUCH_SECONDS, STAND_UP_SECONDS = (2.55, 3.0), 2.4
"""When the model is in a deep and a shallow crouch, and how long it takes to stand up by way of one."""
BRISKNESS = 0.8
"""The share of the model's time that a body takes when it is not groggy at all."""
GROGGY_PAUSES, GROGGY_SLOWING = np.array([1.0, 1.75, 2.45]), 0.45
"""When a groggy body pauses: on its side, on hands and knees, and on one knee. It is also this much slower."""
ROLL_LEVER = 0.25
"""Metres of misfit that a radian of roll counts as. Joints near the spine hardly tell the back from the front."""

_JOINT_WEIGHTS = np.array([0.05 if name.endswith(("elbow", "wrist", "ankle", "foot")) else 1.0 for name in JOINT_NAMES])
_JOINT_WEIGHTS /= _JOINT_WEIGHTS.sum()  # for aligning a pose with the body


def list_get_ups(
    positions: np.ndarray,
    skeleton: Skeleton,
    floor_height: float = 0.0,
    style: float = 0.0,
    grogginess: float = 0.0,
    weights: Weights | None = None,
) -> list[tuple[float, Motion]]:
    """From the joints (22, 3) of a fallen body to standing, at 30 fps on a level floor: over either side, best first.

    Each starts at rest, in the model's pose that is most like the body's, placed where the body lies, and comes with
    the mean square metres between those two. `style` runs from -1 to 1, and `grogginess` from 0 to 1.
    """
    weights, found = weights or load_weights("get_up"), []
    entries = np.arange(0, LATEST_ENTRY_SECONDS, 1 / 15)
    for is_mirrored, bones, joints in (
        (False, skeleton, positions),
        (True, mirror_skeleton(skeleton), mirror_joints(positions)),
    ):
        poses = generate_poses(weights, bones, style, entries).in_world()[0]
        misfits = _align_on_floor(poses, joints - [0, 0, floor_height])[2]
        misfits += (ROLL_LEVER * skeleton.size) ** 2 * ((_measure_roll(poses) - _measure_roll(joints)) ** 2).sum(-1)
        motion = generate_poses(weights, bones, style, _schedule_frames(entries[misfits.argmin()], grogginess))
        motion = place_on_floor(mirror_motion(motion).rotations, skeleton) if is_mirrored else motion
        (yaw,), (shift,), _ = _align_on_floor(motion[:1].in_world()[0], positions)
        motion = motion.turned(yaw_matrix(yaw)).shifted(np.array([shift.real, shift.imag, floor_height]))
        found.append((float(misfits.min()), motion))
    return sorted(found, key=lambda each: each[0])


def list_stand_ups(
    positions: np.ndarray, skeleton: Skeleton, floor_height: float, style: float
) -> list[tuple[float, Motion]]:
    """As `list_get_ups`, for a body that hangs over something, or has no room to roll. It gets onto its feet."""
    frames = round(STAND_UP_SECONDS * NATIVE_FPS)
    height = (positions[0, 2] - floor_height) / skeleton.size
    entry = float(np.interp(height, (0.45, 0.8), CROUCH_SECONDS))
    seconds = entry + (SECONDS - entry) * np.maximum(np.linspace(-0.8, 1, frames), 0)
    motion = generate_poses(load_weights("get_up"), skeleton, style, seconds)
    # It ends facing its feet if it lies on its back, and its head if it lies on its front.
    _, spine, front = compute_pelvis_axes(positions)
    x, y, _ = front - front[2] * spine
    motion = motion.turned(yaw_matrix(np.arctan2(y, x) - compute_heading(motion[-1:].in_world()[0][0])))
    shift = (positions[[*KNEES, *ANKLES]].mean(0) - motion[:1].in_world()[0][0, ANKLES].mean(0)) * HORIZONTAL
    return [(0.0, motion.shifted(shift + floor_height * UP))]


def _measure_roll(poses: np.ndarray) -> np.ndarray:
    """(..., 3) the world's up direction, in the pelvis's axes."""
    return compute_pelvis_axes(poses)[..., 2]


def _schedule_frames(entry: float, grogginess: float) -> np.ndarray:
    """The model's time in each frame."""
    frames = math.ceil(max(SECONDS - entry + STIRRING_SECONDS / 2, LEAST_SECONDS) * NATIVE_FPS)
    pace = np.minimum(np.arange(frames) / (STIRRING_SECONDS * NATIVE_FPS), 1)
    seconds = entry + (SECONDS - entry) * np.cumsum(pace) / pace.sum()
    pauses = np.exp(-(((seconds[:, None] - GROGGY_PAUSES) / 0.07) ** 2)).sum(1)
    clock = np.cumsum(BRISKNESS + grogginess * (GROGGY_SLOWING + 7 * pauses))
    return np.interp(np.arange(clock[0], clock[-1] + 1), clock, seconds)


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
