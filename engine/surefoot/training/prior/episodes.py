"""What happens in each synthetic stumble: where it starts, how the body is pushed, and when it steps late."""

from typing import NamedTuple

import numpy as np

from ...core.drop.character.particles import heading_to_axes
from ...core.motion.resampling import NATIVE_FPS
from ...core.motion.skeleton import JOINT_COUNT

EPISODE_FRAMES = 66
CHEST_LEVER = 2.7
"""rad/s^2 of the trunk for each m/s^2 of the body, when DROP spreads a push on the chest over its particles."""


class Episodes(NamedTuple):
    """E episodes of T frames."""

    clips: np.ndarray  # (E,)
    starts: np.ndarray  # (E,) frames of those clips
    pushes: np.ndarray  # (T, E, 2) m/s^2 of the whole body, ahead of the clip's first heading and to its left
    hesitations: np.ndarray  # (T, E) when the stepper delays its step, which gives the prior examples of catching up
    # How far out of step each begins.
    leads: np.ndarray  # (E,) frames
    offsets: np.ndarray  # (E, 2, 2) metres, of each foot
    yaws: np.ndarray  # (E, 2) radians, of each foot
    # Where the pushes land, as each part's acceleration for 1 m/s^2 of the body.
    levers: np.ndarray  # (E,) the trunk's lean
    off_centre: np.ndarray  # (3, E) the pelvis's yaw, the trunk's twist, and sinking
    flails: np.ndarray  # (E, 22, 3) each joint's rotation


def make_chest_pushes(clips: np.ndarray, pushes: np.ndarray) -> Episodes:
    """Episodes in which nothing happens but `pushes` on the middle of the chest."""
    count = len(clips)
    return Episodes(
        clips,
        np.ones(count, int),
        pushes,
        np.zeros(pushes.shape[:2], bool),
        np.zeros(count),
        np.zeros((count, 2, 2)),
        np.zeros((count, 2)),
        np.full(count, CHEST_LEVER),
        np.zeros((3, count)),
        np.zeros((count, JOINT_COUNT, 3)),
    )


def draw_episodes(lengths: np.ndarray, counts: list[int], max_speed: float, random: np.random.Generator) -> Episodes:
    """`counts` episodes on each of the clips with these `lengths`."""
    clips = np.repeat(np.arange(len(lengths)), counts)
    count, out_of_step = len(clips), random.random(len(clips)) < 0.35
    return Episodes(
        clips,
        random.integers(1, np.maximum(lengths[clips] - EPISODE_FRAMES + 15, lengths[clips] // 3)),
        _draw_pushes(count, max_speed, random),
        _draw_hesitations(count, random),
        random.normal(0, 5, count) * out_of_step,
        random.normal(0, 0.05, (count, 2, 2)) * out_of_step[:, None, None],
        (random.normal(0, 0.15, (count, 1)) + random.normal(0, 0.15, (count, 2))) * out_of_step[:, None],
        np.where(random.random(count) < 0.8, random.uniform(1, 5, count), random.uniform(-3, 1, count)),
        random.normal(0, 1.2, (3, count)) * [[1], [1], [0.12]],
        random.normal(0, 1, (count, JOINT_COUNT, 3)) * random.exponential(1.6, (count, 1, 1)),
    )


def _draw_pushes(count: int, max_speed: float, random: np.random.Generator) -> np.ndarray:
    """One push of any strength, sometimes a second, and a few nudges. Pushes from behind are the commonest."""
    pushes, frames = np.zeros((EPISODE_FRAMES, count, 2)), np.arange(EPISODE_FRAMES)[:, None]
    blow_or_shove = np.where(random.random(count) < 0.65, 6, 18)
    # Each kind has its latest start and longest duration in frames, its highest speed, and its chance.
    kinds: list[tuple[int, int | np.ndarray, float, float]] = [(4, blow_or_shove, max_speed, 0.95), (40, 4, 1.0, 0.3)]
    kinds += [(55, 1, 0.2, 0.7)] * 3
    for latest, longest, hardest, chance in kinds:
        start, duration = random.integers(1, latest, count), random.integers(1, longest + 1, count)
        speed = hardest * random.beta(1.3, 1.6, count) * (random.random(count) < chance)
        acting = ((frames >= start) & (frames < start + duration)) * speed * NATIVE_FPS / duration
        way = np.where(random.random(count) < 0.2, random.normal(0, 0.3, count), random.uniform(0, 2 * np.pi, count))
        pushes += acting[..., None] * heading_to_axes(way)[:, :2, 0]
    return pushes


def _draw_hesitations(count: int, random: np.random.Generator) -> np.ndarray:
    """Often during the first push, and once more at any time."""
    frames = np.arange(EPISODE_FRAMES)[:, None]
    at_first = (frames < random.integers(3, 11, count)) & (random.random(count) < 0.4)
    start = random.integers(8, EPISODE_FRAMES, count)
    return at_first | ((frames >= start) & (frames < start + random.integers(0, 5, count)))
