"""Goal poses that take a fallen body back to its feet."""

import math
from collections.abc import Iterator

import numpy as np

from ...motion.mirror import mirror_joints, mirror_motion, mirror_skeleton
from ...motion.motion import Motion
from ...motion.resampling import NATIVE_FPS
from ...motion.rotations import yaw_matrix
from ...motion.skeleton import JOINT_NAMES, Skeleton
from ...nn import Weights, load_weights
from ..character.particles import ANKLES, HORIZONTAL, KNEES, SHOULDERS, UP, clamp_norm, compute_heading
from ..range_of_motion import compute_pelvis_axes
from .get_up_model import KNEEL, WAYS, GetUpWay, generate_poses, generate_rotations, place_on_floor

STIRRING_SECONDS = 0.4
"""How long the get-up takes to reach its full speed."""
LEAST_SECONDS, MOST_SECONDS = 3.0, 4.0
"""A get-up is slowed or hurried to last between these."""
CROUCH_SECONDS, STAND_UP_SECONDS = (2.55, 3.0), 2.4
"""When the kneeling way is in a deep and a shallow crouch, and how long it takes to stand up by way of one."""
BRISKNESS = 0.8
"""The share of the model's time that a body takes when it is not groggy at all."""
GROGGY_SLOWING = 0.45
"""How much slower a groggy body is, besides its pauses."""
MISFIT_COST, ROLLING_COST, EFFORT_COST, TASTE_COST = 25.0, 0.35, 0.6, 0.3
"""Of a square metre from the body, a second of rolling over first, a hard way when groggy, and the style's dislike."""
GRIP_REACH = 0.55
"""Metres from a pinned hand to the shoulder of a body that stands up beside it."""
ROLL_LEVER = 0.25
"""Metres of misfit that a radian of roll counts as. Joints near the spine hardly tell the back from the front."""

_JOINT_WEIGHTS = np.array([0.05 if name.endswith(("elbow", "wrist", "ankle", "foot")) else 1.0 for name in JOINT_NAMES])
_JOINT_WEIGHTS /= _JOINT_WEIGHTS.sum()  # for aligning a pose with the body


def propose_get_ups(
    positions: np.ndarray,
    skeleton: Skeleton,
    floor_height: float = 0.0,
    style: float = 0.0,
    grogginess: float = 0.0,
    weights: Weights | None = None,
) -> Iterator[tuple[float, Motion]]:
    """From the joints (22, 3) of a fallen body to standing, at 30 fps on a level floor: each way, over either side.

    Each starts at rest, in the way's pose that is most like the body's, placed where the body lies. They come with
    their costs, the least first. `style` runs from -1 to 1, and `grogginess` from 0 to 1.
    """
    weights, choices, lying = weights or load_weights("get_up"), [], positions - [0, 0, floor_height]
    for index, way in enumerate(WAYS):
        entries = np.arange(0, way.latest_entry, 1 / 10)
        poses = generate_poses(weights, way, skeleton, style, entries).in_world()[0]
        rolls, taste = _measure_roll(poses), math.sin(2 * math.pi * (style + index / len(WAYS)))
        costs = ROLLING_COST * np.maximum(way.rolled - entries, 0) + EFFORT_COST * way.effort * (grogginess - 0.3)
        for is_mirrored, joints in ((False, lying), (True, mirror_joints(lying))):
            misfits = _align_on_floor(poses, joints)[2] / skeleton.size**2
            misfits += ROLL_LEVER**2 * ((rolls - _measure_roll(joints)) ** 2).sum(-1)
            totals = MISFIT_COST * misfits + costs + TASTE_COST * taste
            choices.append((float(totals.min()), way, entries[totals.argmin()], is_mirrored))
    for cost, way, entry, is_mirrored in sorted(choices):
        bones = mirror_skeleton(skeleton) if is_mirrored else skeleton
        rotations = generate_rotations(weights, way, bones, style, _schedule_frames(way, entry, grogginess))
        if is_mirrored:
            rotations = mirror_motion(Motion(rotations, np.zeros((len(rotations), 3)), NATIVE_FPS, bones)).rotations
        motion = place_on_floor(rotations, skeleton)
        (yaw,), (shift,), _ = _align_on_floor(motion[:1].in_world()[0], positions)
        yield cost, motion.turned(yaw_matrix(yaw)).shifted(np.array([shift.real, shift.imag, floor_height]))


def plan_stand_up(positions: np.ndarray, skeleton: Skeleton, floor_height: float, style: float) -> Motion:
    """For a body that hangs over something, or has no room to roll. It gets straight onto its feet."""
    frames = round(STAND_UP_SECONDS * NATIVE_FPS)
    height = (positions[0, 2] - floor_height) / skeleton.size
    entry = float(np.interp(height, (0.45, 0.8), CROUCH_SECONDS))
    seconds = entry + (KNEEL.seconds - entry) * np.maximum(np.linspace(-0.8, 1, frames), 0)
    motion = generate_poses(load_weights("get_up"), KNEEL, skeleton, style, seconds)
    # It ends facing its feet if it lies on its back, and its head if it lies on its front.
    _, spine, front = compute_pelvis_axes(positions)
    x, y, _ = front - front[2] * spine
    motion = motion.turned(yaw_matrix(np.arctan2(y, x) - compute_heading(motion[-1:].in_world()[0][0])))
    shift = (positions[[*KNEES, *ANKLES]].mean(0) - motion[:1].in_world()[0][0, ANKLES].mean(0)) * HORIZONTAL
    return motion.shifted(shift + floor_height * UP)


def move_to_pin(stand_up: Motion, stance: np.ndarray, side: int, place: np.ndarray) -> Motion:
    """`stand_up`, so that it ends as the joints `stance` (22, 3) stand, or else as near as a hand at `place` allows."""
    turn = yaw_matrix(compute_heading(stance) - compute_heading(stand_up[-1:].in_world()[0][0]))
    stand_up, size = stand_up.turned(turn), stand_up.skeleton.size
    end = stand_up[-1:].in_world()[0][0]
    shift = (stance[0] - end[0]) * HORIZONTAL
    way = place - shift - end[SHOULDERS[side]]
    room = math.sqrt(max((GRIP_REACH * size) ** 2 - way[2] ** 2, (0.1 * size) ** 2))
    return stand_up.shifted(shift + way * HORIZONTAL - clamp_norm(way * HORIZONTAL, room))


def _measure_roll(poses: np.ndarray) -> np.ndarray:
    """(..., 3) the world's up direction, in the pelvis's axes."""
    return compute_pelvis_axes(poses)[..., 2]


def _schedule_frames(way: GetUpWay, entry: float, grogginess: float) -> np.ndarray:
    """The model's time in each frame."""
    frames = math.ceil(min(max(way.seconds - entry + STIRRING_SECONDS / 2, LEAST_SECONDS), MOST_SECONDS) * NATIVE_FPS)
    pace = np.minimum(np.arange(frames) / (STIRRING_SECONDS * NATIVE_FPS), 1)
    seconds = entry + (way.seconds - entry) * np.cumsum(pace) / pace.sum()
    pauses = np.exp(-(((seconds[:, None] - way.pauses) / 0.07) ** 2)).sum(1)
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
