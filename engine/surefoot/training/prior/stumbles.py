"""Pushes the stepper, and dresses what it does in the whole body."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.drop.character.leg_ik import measure_pelvis_drop, smooth_peaks, solve_leg_ik
from ...core.drop.character.particles import (
    ANKLES,
    BALLS,
    CONTACT_DISTANCE,
    ELBOWS,
    MASS_SHARES,
    PARENT,
    SHOULDERS,
    UP,
    clamp_norm,
    compute_heading,
    cross,
    heading_to_axes,
    is_planted,
    measure_sole_heights,
)
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS, sample_motion
from ...core.motion.rotations import rotate, rotvec_to_matrix, transpose
from ...core.motion.skeleton import JOINT
from ...core.scene.body import Body
from .stepper import STEP, ReferenceGait, Stepper
from .upper_body import UpperBody

EPISODE_FRAMES = 66
HARDEST_PUSH = 2.0
"""m/s that it gives the body."""
DEEPEST_DROP = 0.24
"""Metres. An episode ends where the pelvis would have to sink further for the legs to reach."""
_LEAN_SHARES = {"pelvis": 0.35, "spine1": 0.3, "spine2": 0.2, "spine3": 0.15}
_OUTWARD = np.array([1.0, -1.0])[:, None]


class Stumble(NamedTuple):
    clip: int
    start: int  # the clip's frame at the episode's first
    motion: Motion
    disturbed: np.ndarray  # (T,) whether the way to each frame was not of its own making


class _StumbleStates(NamedTuple):
    """Of every frame of one episode."""

    phase: np.ndarray
    centre: np.ndarray
    offsets: np.ndarray
    yaws: np.ndarray
    swing_share: np.ndarray
    lost: np.ndarray
    lean: np.ndarray
    nod: np.ndarray
    arms: np.ndarray
    alarm: np.ndarray
    yaw: np.ndarray
    twist: np.ndarray
    sink: np.ndarray
    joints: np.ndarray


def label_foot_contacts(motion: Motion) -> np.ndarray:
    """(T, 4) whether each heel, then each ball, is on the floor."""
    body = Body(motion.skeleton)
    return measure_sole_heights(body, body.points(motion)) < CONTACT_DISTANCE


def simulate_stumbles(clips: list[Motion], each: list[int], random: np.random.Generator) -> Iterator[Stumble]:
    """Up to `each` episodes for every clip. The clips are adults', at 30 fps, and at least 20 frames long."""
    gait = ReferenceGait(*map(np.concatenate, zip(*map(_gait, clips), strict=True)))
    counts = np.array([len(clip) for clip in clips])
    firsts, chosen = np.cumsum(counts) - counts, np.repeat(np.arange(len(clips)), each)
    starts = random.integers(1, np.maximum(counts[chosen] - EPISODE_FRAMES + 15, counts[chosen] // 3))
    stepper = Stepper(gait, firsts[chosen] + starts, (firsts + counts - 1)[chosen], random)
    upper, pushes, frames = UpperBody(len(chosen), random), _pushes(len(chosen), random), []
    hesitations = _hesitations(pushes, random)
    disturbed = pushes.any(2) | hesitations
    for push, hesitating in zip(pushes, hesitations, strict=True):
        state = [getattr(stepper, name).copy() for name in _StumbleStates._fields[:6]]
        frames.append(state + [getattr(upper, name).value for name in _StumbleStates._fields[6:]])
        stepper.step(push, upper.lean.acceleration - upper.push_lean, hesitating)
        upper.step(stepper, push, gait.left[stepper.phase.astype(int)])
    records = [np.stack(column, axis=1) for column in zip(*frames, strict=True)]
    for episode, (clip, start) in enumerate(zip(chosen.tolist(), starts.tolist(), strict=True)):
        count = min((~records[5][episode]).sum(), counts[clip] - start - 1)
        if count > 10:
            record = _StumbleStates(*(column[episode, :count] for column in records))
            motion = _dressed(clips[clip], record._replace(phase=record.phase - firsts[clip]))
            yield Stumble(clip, start, motion, np.roll(disturbed[:, episode], 1)[: len(motion)])


def _pushes(count: int, random: np.random.Generator) -> np.ndarray:
    """(frames, E, 2) in m/s^2: one push of any strength, sometimes a second, and a few nudges."""
    pushes, frames = np.zeros((EPISODE_FRAMES, count, 2)), np.arange(EPISODE_FRAMES)[:, None]
    for latest, longest, hardest, chance in ((4, 6, HARDEST_PUSH, 0.95), (40, 4, 1.0, 0.3), *[(55, 1, 0.2, 0.7)] * 3):
        start, duration = random.integers(1, latest, count), random.integers(1, longest + 1, count)
        speed = hardest * random.beta(1.4, 1.4, count) * (random.random(count) < chance)
        acting = ((frames >= start) & (frames < start + duration)) * speed / (duration * STEP)
        pushes += acting[..., None] * heading_to_axes(random.uniform(0, 2 * np.pi, count))[:, :2, 0]
    return pushes


def _hesitations(pushes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """(frames, E): often while the first push acts and just after, and once more at any time."""
    frames, count = np.arange(len(pushes))[:, None], pushes.shape[1]
    at_first = (frames < random.integers(3, 11, count)) & (random.random(count) < 0.4)
    start = random.integers(8, len(pushes), count)
    return at_first | ((frames >= start) & (frames < start + random.integers(0, 5, count)))


def _gait(clip: Motion) -> ReferenceGait:
    positions, planted = clip.in_world()[0], is_planted(label_foot_contacts(clip))
    centre = MASS_SHARES @ positions
    velocity = np.pad(np.diff(centre, axis=0), ((1, 0), (0, 0)), mode="edge") * NATIVE_FPS
    acceleration = np.pad(np.diff(velocity, axis=0), ((0, 1), (0, 0)), mode="edge") * NATIVE_FPS
    feet = 0.45 * positions[:, ANKLES, :2] + 0.55 * positions[:, BALLS, :2]
    left = heading_to_axes(compute_heading(positions))[:, :2, 1]
    return ReferenceGait(
        centre[:, :2], velocity[:, :2], acceleration, feet, left, _until(planted, 6), _until(~planted, 99)
    )


def _until(flags: np.ndarray, past_end: int) -> np.ndarray:
    frames = np.arange(len(flags))[:, None]
    return np.minimum.accumulate(np.where(flags, frames, len(flags) + past_end)[::-1])[::-1] - frames


def _level(vectors: np.ndarray) -> np.ndarray:
    return np.concatenate([vectors, np.zeros_like(vectors[..., :1])], axis=-1)


def _dressed(clip: Motion, record: _StumbleStates) -> Motion:
    usual = sample_motion(clip, record.phase, clip.fps)
    positions, world = usual.in_world()
    axes = heading_to_axes(compute_heading(positions))
    motion = replace(usual, rotations=_upper_rotations(usual, world, axes[..., 1], record))
    ankles, feet = _feet(positions, world, record)
    motion = motion.shifted(_level(record.centre - (MASS_SHARES @ positions)[:, :2]) - record.sink[:, None] * UP)
    for _ in range(2):  # the legs' mass moves with the pelvis, so its place is found by iteration
        drop = smooth_peaks(measure_pelvis_drop(motion, ankles), 3)
        posed = solve_leg_ik(motion.shifted(-drop[:, None] * UP), ankles, feet)
        motion = motion.shifted(1.15 * _level(record.centre - (MASS_SHARES @ posed.in_world()[0])[:, :2]))
    drop = smooth_peaks(measure_pelvis_drop(motion, ankles), 3)
    count = max(int(np.append(drop > DEEPEST_DROP, True).argmax()), 3)
    return solve_leg_ik(motion.shifted(-drop[:, None] * UP), ankles, feet)[:count]


def _upper_rotations(usual: Motion, world: np.ndarray, left: np.ndarray, record: _StumbleStates) -> np.ndarray:
    turns = np.zeros_like(record.joints)  # in the world's axes
    lean = _level(clamp_norm(record.lean, 0.75))
    for name, share in _LEAN_SHARES.items():
        about_up = record.yaw if name == "pelvis" else record.twist / 3
        turns[:, JOINT[name]] = share * cross(UP, lean) + about_up[:, None] * UP
    turns[:, JOINT["neck"]] = cross(UP, _level(record.nod)) - (record.yaw + record.twist)[:, None] * UP / 2
    arms, outward = _level(record.arms) + 0.6 * lean[:, None], _OUTWARD * left[:, None]
    inward = -(arms * outward).sum(2, keepdims=True)
    arms += outward * np.maximum(inward, 0) * np.tanh(np.maximum(inward, 0) / 0.15)  # the trunk is in the way
    turns[:, SHOULDERS] = cross(clamp_norm(arms, 1.5), UP)
    turns[:, PARENT[SHOULDERS]] = 0.15 * turns[:, SHOULDERS]
    own = rotate(transpose(world), turns) + record.joints
    own[:, ELBOWS, 2] *= 0.3
    own[:, ELBOWS, 1] = -_OUTWARD[:, 0] * (0.85 * record.alarm[:, None] + np.hypot(own[:, ELBOWS, 1], 0.05) - 0.05)
    return usual.rotations @ rotvec_to_matrix(own)


def _feet(positions: np.ndarray, world: np.ndarray, record: _StumbleStates) -> tuple[np.ndarray, np.ndarray]:
    """The ankles' places and rotations. A foot that is left behind, or that steps, raises its heel."""
    yaws, along = heading_to_axes(record.yaws), positions[:, BALLS] - positions[:, ANKLES]
    feet, along = yaws @ world[:, ANKLES], rotate(yaws, along)
    arc = np.sin(np.pi * record.swing_share)
    speed = np.linalg.norm(np.gradient(record.offsets, axis=0), axis=2) * NATIVE_FPS
    lift = arc * (0.055 + 0.03 * record.alarm[:, None]) + 0.012 * np.minimum(speed, 3) * np.minimum(3 * arc, 1)
    balls = positions[:, BALLS] + _level(record.offsets) + lift[..., None] * UP
    ahead = feet[..., 2] * [1, 1, 0]
    behind = ((_level(record.centre)[:, None] - balls) * ahead).sum(2)
    usually = (((MASS_SHARES @ positions)[:, None] - positions[:, BALLS]) * ahead).sum(2)
    trailing = np.maximum(behind - np.maximum(usually, 0.05), 0)
    pitch = 0.7 * np.tanh(12 * trailing**2) + 0.2 * arc
    heel_up = rotvec_to_matrix(pitch[..., None] * cross(UP, ahead))
    return balls - rotate(heel_up, along), heel_up @ feet
