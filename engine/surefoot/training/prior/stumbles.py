"""Synthetic stumbles. Nobody in the corpus is pushed, so the prior learns to recover from these.

The stepper and the upper body's springs are pushed, and their states are then turned into full-body motion.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.drop.character.particles import (
    ANKLES,
    BALLS,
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
)
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS, sample_motion
from ...core.motion.rotations import rotate, rotvec_to_matrix, transpose
from ...core.motion.skeleton import JOINT
from ..data.contact_labels import label_foot_contacts
from .config import PriorTrainingConfig
from .episodes import Episodes
from .reflexes import Reflexes
from .stepper import OUTWARD, ReferenceGait, Stepper
from .upper_body import UpperBody
from .variants import plant_feet

_LEAN_SHARES = {"pelvis": 0.35, "spine1": 0.3, "spine2": 0.2, "spine3": 0.15}


class Stumble(NamedTuple):
    clip: int
    start: int  # the clip's frame at which the stumble starts
    motion: Motion
    disturbed: np.ndarray  # (T,) whether a push or a hesitation acted on the step into each frame


class _StumbleStates(NamedTuple):
    """One episode, with a row for each frame."""

    # The `Stepper`'s arrays.
    phase: np.ndarray
    centre: np.ndarray
    offsets: np.ndarray
    yaws: np.ndarray
    swing_share: np.ndarray
    lost: np.ndarray
    # The values of the `UpperBody`'s springs.
    lean: np.ndarray
    nod: np.ndarray
    arms: np.ndarray
    alarm: np.ndarray
    elbows: np.ndarray
    yaw: np.ndarray
    twist: np.ndarray
    sink: np.ndarray
    joints: np.ndarray


def simulate_stumbles(
    clips: list[Motion], episodes: Episodes, config: PriorTrainingConfig, reflexes: Reflexes
) -> Iterator[Stumble]:
    """The `episodes` that last over 10 frames. The clips must be adult-sized, at 30 fps, and over 20 frames long."""
    gait = ReferenceGait(*map(np.concatenate, zip(*map(_extract_gait, clips), strict=True)))
    lengths = np.array([len(clip) for clip in clips])
    spans = np.array([np.cumsum(lengths) - lengths, np.cumsum(lengths) - 1])[:, episodes.clips]
    stepper, upper = Stepper(gait, spans, episodes, config, reflexes), UpperBody(episodes, reflexes)
    left = gait.left[spans[0] + episodes.starts]
    pushes = episodes.pushes[..., :1] * left[:, ::-1] * [1, -1] + episodes.pushes[..., 1:] * left
    disturbed = np.roll(pushes.any(2) | episodes.hesitations, 1, axis=0)
    frames = []
    for push, hesitating in zip(pushes, episodes.hesitations, strict=True):
        state = [getattr(stepper, name).copy() for name in _StumbleStates._fields[:6]]
        frames.append(state + [getattr(upper, name).value for name in _StumbleStates._fields[6:]])
        stepper.step(push, upper.lean.acceleration - upper.push_lean, hesitating)
        upper.step(stepper, push, gait.left[stepper.phase.astype(int)])
    columns = _StumbleStates(*(np.stack(column, axis=1) for column in zip(*frames, strict=True)))
    for episode, (clip, start) in enumerate(zip(episodes.clips.tolist(), episodes.starts.tolist(), strict=True)):
        length = min((~columns.lost[episode]).sum(), lengths[clip] - start - 1)
        if length > 10:
            states = _StumbleStates(*(column[episode, :length] for column in columns))
            states = states._replace(phase=states.phase - spans[0, episode])
            motion = _pose_body(clips[clip], states, config.max_pelvis_drop)
            yield Stumble(clip, start, motion, disturbed[: len(motion), episode])


def _extract_gait(clip: Motion) -> ReferenceGait:
    positions, planted = clip.in_world()[0], is_planted(label_foot_contacts(clip))
    centre = MASS_SHARES @ positions
    velocity = np.pad(np.diff(centre, axis=0), ((1, 0), (0, 0)), mode="edge") * NATIVE_FPS
    acceleration = np.pad(np.diff(velocity, axis=0), ((0, 1), (0, 0)), mode="edge") * NATIVE_FPS
    feet = 0.45 * positions[:, ANKLES, :2] + 0.55 * positions[:, BALLS, :2]
    left = heading_to_axes(compute_heading(positions))[:, :2, 1]
    return ReferenceGait(
        centre[:, :2],
        velocity[:, :2],
        acceleration,
        feet,
        left,
        _count_frames_until(planted, 6),
        _count_frames_until(~planted, 99),
    )


def _count_frames_until(flags: np.ndarray, past_end: int) -> np.ndarray:
    """(T, 2) frames until each of `flags` is next true. If it never is, that counts as `past_end` after the clip."""
    frames = np.arange(len(flags))[:, None]
    return np.minimum.accumulate(np.where(flags, frames, len(flags) + past_end)[::-1])[::-1] - frames


def _to_3d(vectors: np.ndarray) -> np.ndarray:
    return np.concatenate([vectors, np.zeros_like(vectors[..., :1])], axis=-1)


def _pose_body(clip: Motion, states: _StumbleStates, max_drop: float) -> Motion:
    """The full-body motion for `states`. It is cut where the pelvis would have to sink more than `max_drop`."""
    usual = sample_motion(clip, states.phase, clip.fps)
    positions, world = usual.in_world()
    axes = heading_to_axes(compute_heading(positions))
    motion = replace(usual, rotations=_pose_upper_body(usual, world, axes[..., 1], states))
    ankles, feet = _place_feet(positions, world, states)
    motion = motion.shifted(_to_3d(states.centre - (MASS_SHARES @ positions)[:, :2]) - states.sink[:, None] * UP)
    for _ in range(2):  # the legs' mass moves with the pelvis, so its place is found by iteration
        posed, _ = plant_feet(motion, ankles, feet)
        motion = motion.shifted(1.15 * _to_3d(states.centre - (MASS_SHARES @ posed.in_world()[0])[:, :2]))
    posed, drop = plant_feet(motion, ankles, feet)
    return posed[: max(int(np.append(drop > max_drop, True).argmax()), 3)]


def _pose_upper_body(usual: Motion, world: np.ndarray, left: np.ndarray, states: _StumbleStates) -> np.ndarray:
    """Local rotations (T, 22, 3, 3): those of `usual`, with the springs' leans, twists and swings added."""
    turns = np.zeros_like(states.joints)  # in the world's axes
    lean = _to_3d(clamp_norm(states.lean, 0.75))
    for name, share in _LEAN_SHARES.items():
        about_up = states.yaw if name == "pelvis" else states.twist / 3
        turns[:, JOINT[name]] = share * cross(UP, lean) + about_up[:, None] * UP
    turns[:, JOINT["neck"]] = cross(UP, _to_3d(states.nod)) - (states.yaw + states.twist)[:, None] * UP / 2
    arms, outward = _to_3d(states.arms) + 0.6 * lean[:, None], OUTWARD * left[:, None]
    inward = -(arms * outward).sum(2, keepdims=True)
    arms += outward * np.maximum(inward, 0) * np.tanh(np.maximum(inward, 0) / 0.15)  # the trunk is in the way
    turns[:, SHOULDERS] = cross(clamp_norm(arms, 1.5), UP)
    turns[:, PARENT[SHOULDERS]] = 0.15 * turns[:, SHOULDERS]
    local = rotate(transpose(world), turns) + states.joints
    local[:, ELBOWS, 2] *= 0.3
    local[:, ELBOWS, 1] = -OUTWARD[:, 0] * (states.elbows[:, None] + np.hypot(local[:, ELBOWS, 1], 0.05) - 0.05)
    return usual.rotations @ rotvec_to_matrix(local)


def _place_feet(positions: np.ndarray, world: np.ndarray, states: _StumbleStates) -> tuple[np.ndarray, np.ndarray]:
    """The ankles' world positions and rotations. A foot that trails behind, or that steps, raises its heel."""
    yaws, along = heading_to_axes(states.yaws), positions[:, BALLS] - positions[:, ANKLES]
    feet, along = yaws @ world[:, ANKLES], rotate(yaws, along)
    is_freeing = (states.swing_share > 0) & (np.roll(states.swing_share, 1, axis=0) == 0)
    arc = np.sin(np.pi * states.swing_share) * np.where(is_freeing, 0.55, 1)
    speed = np.linalg.norm(np.gradient(states.offsets, axis=0), axis=2) * NATIVE_FPS
    lift = arc * (0.055 + 0.03 * states.alarm[:, None]) + 0.012 * np.minimum(speed, 3) * np.minimum(3 * arc, 1)
    balls = positions[:, BALLS] + _to_3d(states.offsets) + lift[..., None] * UP
    ahead = feet[..., 2] * [1, 1, 0]
    behind = ((_to_3d(states.centre)[:, None] - balls) * ahead).sum(2)
    usually = (((MASS_SHARES @ positions)[:, None] - positions[:, BALLS]) * ahead).sum(2)
    trailing = np.maximum(behind - np.maximum(usually, 0.05), 0)
    pitch = 0.7 * np.tanh(12 * trailing**2) + 0.2 * arc
    heel_up = rotvec_to_matrix(pitch[..., None] * cross(UP, ahead))
    return balls - rotate(heel_up, along), heel_up @ feet
