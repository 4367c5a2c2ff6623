"""Find the jumps in a path: steps that no body could take between one known frame and the next."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from ....core.motion.kinematics import compute_joint_positions, local_to_pelvis_frame
from ....core.motion.motion import Motion
from ....core.motion.rotations import compute_twist, rotate, transpose, yaw_matrix
from ....core.runs import find_runs
from ..settings import JumpSettings
from .blanks import find_frozen_steps

_UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Jump:
    """The path breaks between the frames `before` and `after`. Any frames between those are missing or on the way.

    entering, leaving: (3,) the pelvis's velocity on either side, in metres a frame.
    turn: radians about the vertical by which the heading jumps, or 0 if it goes on.
    same_pose: whether the pose goes on across the jump, so that it is surely the same person and performance.
    """

    before: int
    after: int
    entering: np.ndarray
    leaving: np.ndarray
    turn: float
    same_pose: bool


def find_jumps(motion: Motion, missing: np.ndarray, settings: JumpSettings) -> list[Jump]:
    """In order, among the frames that are not `missing` (T,)."""
    known = np.flatnonzero(~missing)
    if len(known) < 4:
        return []
    motion = Motion(motion.rotations[known], motion.root[known], motion.fps, motion.skeleton)
    size, fps, frames = motion.skeleton.size, motion.fps, np.diff(known)
    velocities = np.diff(motion.root, axis=0) / frames[:, None]
    spins = compute_twist(motion.rotations[1:, 0] @ transpose(motion.rotations[:-1, 0]), _UP) / frames

    usual, excess, noise = _compare_with_neighbours(velocities * fps / size, fps, settings)
    limits = np.maximum(settings.speed + np.linalg.norm(usual, axis=1), settings.noise_ratio * noise)
    moved = np.where(frames == 1, excess / limits, 0)
    _, excess, noise = _compare_with_neighbours(spins[:, None], fps, settings)
    turned = (frames == 1) & (excess > np.maximum(np.radians(settings.turn_degrees), settings.noise_ratio * noise))

    stands_out = excess > settings.lone_turn_ratio * noise

    # Stepped keys and repeated frames jump by design.
    frozen = np.pad(find_frozen_steps(motion), 1, mode="edge")
    by_design = frozen[1:-1] | (frozen[:-2] & frozen[2:])
    moved, turned = moved * ~by_design, turned & ~by_design
    broken = frames > 1
    for start, stop in find_runs(moved > 0.5):
        distance = (moved * limits)[start:stop].sum() / fps if moved[start:stop].max() > 1 else 0
        broken[start:stop] = distance > settings.least_distance
    if not (broken | turned).any():
        return []

    sound, poses, jumps = ~(broken | turned), _locate_pose(motion), []
    for start, stop in find_runs(~sound):
        sides = _find_sides(sound, start, stop, max(round(settings.velocity_seconds * fps), 2))
        entering, leaving = (velocities[side].mean(0) if len(side) else np.zeros(3) for side in sides)
        before, after = int(known[start]), int(known[stop])
        around = np.concatenate(_find_sides(sound, start, stop, round(settings.noise_seconds * fps / 2)))
        is_short = after - before <= max(settings.window_seconds * fps / 2, 2)
        same_pose = is_short and _pose_goes_on(poses, start, stop, after - before, sides, around, settings)
        turn = _measure_turn(motion, spins, start, stop, sides, around, same_pose, settings) if is_short else 0.0
        jump = Jump(before, after, entering, leaving, turn, same_pose)
        if (moved[start:stop] > 1).any() and broken[start:stop].any():
            jumps.append(jump)
        elif broken[start:stop].any():
            step = motion.root[stop] - motion.root[start] - (after - before) * (entering + leaving) / 2
            if np.linalg.norm(step) > size * measure_reach((after - before) / fps, settings):
                jumps.append(jump)
        elif same_pose and _is_new_heading(jump, turned & ~broken, start, stands_out[start], motion, settings):
            jumps.append(jump)
    return jumps


def starts_again(motion: Motion, jump: Jump, settings: JumpSettings) -> bool:
    """Whether the path jumps to where the clip began, as it does when each of several clips starts at the origin."""
    distance = np.linalg.norm(motion.root[jump.after, :2] - motion.root[0, :2])
    return bool(distance < settings.origin_radius * motion.skeleton.size)


def measure_reach(seconds: float, settings: JumpSettings) -> float:
    """Metres by which an adult, unseen for this long, can stray from the course that it entered and left on."""
    return settings.unseen_distance + min(settings.acceleration * seconds**2 / 4, settings.speed * seconds)


def _compare_with_neighbours(values: np.ndarray, fps: float, settings: JumpSettings) -> tuple[np.ndarray, ...]:
    """For `values` (N, K): their running median, their distance (N,) from it, and the usual distance nearby."""
    usual = median_filter(values, max(int(settings.window_seconds * fps) | 1, 5), axes=0, mode="mirror")
    excess = np.linalg.norm(values - usual, axis=1)
    changes = np.linalg.norm(np.diff(values, axis=0, prepend=values[:1]), axis=1)
    return usual, excess, median_filter(changes, int(settings.noise_seconds * fps) | 1, mode="mirror")


def _find_sides(sound: np.ndarray, start: int, stop: int, count: int) -> list[np.ndarray]:
    """Up to `count` unbroken steps on each side of the steps from `start` to `stop`, the nearest first."""
    sides = np.arange(start - 1, max(start - count, 0) - 1, -1), np.arange(stop, min(stop + count, len(sound)))
    return [side[np.logical_and.accumulate(sound[side])] for side in sides]


def _locate_pose(motion: Motion) -> np.ndarray:
    """(T, 22, 3) an adult's joints about the pelvis."""
    return compute_joint_positions(
        local_to_pelvis_frame(motion.rotations), motion.skeleton.offsets / motion.skeleton.size
    )


def _pose_goes_on(
    poses: np.ndarray,
    start: int,
    stop: int,
    frames: int,
    sides: list[np.ndarray],
    around: np.ndarray,
    settings: JumpSettings,
) -> bool:
    def measure(steps: np.ndarray) -> np.ndarray:
        return np.linalg.norm(steps, axis=-1).mean(-1)

    velocities = [poses[side[0] + 1] - poses[side[0]] for side in sides if len(side)]
    if not velocities:
        return False
    surprise = measure(poses[stop] - poses[start] - frames * np.mean(velocities, axis=0))
    usual = np.median(measure(poses[around + 1] - 2 * poses[around] + poses[np.maximum(around - 1, 0)]))
    if stop - start > 1:  # a frame on the way may be someone else's
        surprise = max(surprise, measure(np.diff(poses[start : stop + 1], 2, axis=0)).max() / 2)
    return bool(surprise < settings.pose_distance + settings.pose_noise_ratio * usual * frames)


def _measure_turn(
    motion: Motion,
    spins: np.ndarray,
    start: int,
    stop: int,
    sides: list[np.ndarray],
    around: np.ndarray,
    same_pose: bool,
    settings: JumpSettings,
) -> float:
    """A turn that the pelvis's own sway could explain counts as none, since it would swing all the rest of the path."""
    turn = float(compute_twist(motion.rotations[stop, 0] @ motion.rotations[start, 0].T, _UP))
    least = np.radians(settings.sway_degrees)
    if same_pose:
        turn -= (stop - start) * float(np.mean([spins[side[0]] for side in sides if len(side)]))
        noise = np.median(np.abs(spins[around] - spins[np.maximum(around - 1, 0)]))
        least = max(np.radians(settings.least_turn_degrees), settings.noise_ratio * noise)
    return turn if abs(turn) > least else 0.0


def _is_new_heading(
    jump: Jump, turned: np.ndarray, step: int, stands_out: bool, motion: Motion, settings: JumpSettings
) -> bool:
    """Whether a jump of the heading alone starts a new part. If the path goes straight on, only the facing is wrong."""
    reach = round(settings.turned_seconds * motion.fps)
    if len(find_runs(turned[max(step - reach, 0) : step + reach])) > 1:
        return False
    straight_on = np.linalg.norm(jump.leaving - jump.entering)
    with_the_turn = np.linalg.norm(rotate(yaw_matrix(-jump.turn), jump.leaving) - jump.entering)
    if abs(straight_on - with_the_turn) * motion.fps > settings.telling_speed * motion.skeleton.size:
        return bool(with_the_turn < straight_on)
    is_half_turn = abs(jump.turn) > np.pi - np.radians(settings.turn_degrees)  # that is undone as a swap
    return bool(stands_out and jump.turn and not is_half_turn)
