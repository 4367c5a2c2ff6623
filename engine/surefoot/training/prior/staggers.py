"""Measures a stagger after a shove from behind, and compares it with recorded people's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.drop.character.particles import FEET, WRISTS, compute_heading, heading_to_axes
from ...core.drop.settings import DEFAULT_SETTINGS, DropSettings
from ...core.drop.simulation import Simulation
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.motion.skeleton import JOINT
from ...core.runs import find_runs
from ...core.scene.description import Character, Push, Scene

SHOVE_SECONDS, WATCHED_FRAMES = 0.55, 39
"""About how long the recorded people were pushed, and followed."""
SHOVE_NEWTONS = np.arange(50, 321, 15)
BANDS = np.array([0.5, 0.9, 1.3, 2.2])
"""Staggers are compared within these bands of the trunk's peak speed, in m/s."""
FIGURES = ("step delay, s", "travel, m", "lean, degrees", "hands' travel, m")
PEOPLE = np.array([[0.5, 0.332, 8.88, 0.143], [0.35, 0.546, 11.66, 0.189], [0.283, 1.489, 13.93, 0.295]])
"""(bands, figures) medians, measured on the 45 recordings of Feldmann et al. (Safety Science, 2024)."""
_ONSET_SPEED, _SWING_SPEED, _SHORTEST_STEP = 0.1, 0.3, 0.08
_NECK = JOINT["neck"]


class Stagger(NamedTuple):
    """The fields after `speed` are the `FIGURES`, up to where the pelvis is farthest from its start."""

    speed: float
    step_delay: float  # from when the trunk starts to move; NaN without a step
    travel: float
    lean: float
    hands: float  # about the neck


def measure_stagger(joints: np.ndarray) -> Stagger:
    """Of (T, 22, 3) joints at 30 fps, which begin just before the shove."""
    path = joints[:, 0, :2] - joints[0, 0, :2]
    distances = np.linalg.norm(path, axis=1)
    count, way = distances.argmax() + 1, path[distances.argmax()] / distances.max()
    trunk, feet = joints[:, _NECK] - joints[:, 0], joints[:, FEET, :2].reshape(-1, 2, 2, 2).mean(1)
    tracks = np.concatenate([feet, (joints[:, 0] + 0.4 * trunk)[:, None, :2]], axis=1)
    speeds = NATIVE_FPS * np.linalg.norm(np.gradient(gaussian_filter1d(tracks, 0.5, 0, mode="nearest"), axis=0), axis=2)
    lifts = [
        start
        for side in range(2)
        for start, stop in find_runs(speeds[:, side] > _SWING_SPEED)
        if start < count and (feet[: stop + 1, side][-1] - feet[max(start - 1, 0), side]) @ way > _SHORTEST_STEP
    ]
    leans = np.degrees(np.arctan2(trunk[:count, :2] @ way, trunk[:count, 2]))
    hands = joints[:count, WRISTS] - joints[:count, _NECK, None]
    return Stagger(
        speeds[:count, 2].max(),
        (min(lifts, default=np.nan) - (speeds[:, 2] > _ONSET_SPEED).argmax()) / NATIVE_FPS,
        distances.max(),
        leans.max() - leans[0],
        np.linalg.norm(hands - hands[0], axis=2).max(),
    )


def compare_with_people(staggers: Sequence[Stagger]) -> np.ndarray:
    """(bands, figures) the medians of `staggers` over people's. NaN where there is nothing to compare."""
    table, medians = np.reshape(staggers, (-1, len(Stagger._fields))), np.full(PEOPLE.shape, np.nan)
    bands = np.digitize(table[:, 0], BANDS) - 1
    for band, figure in np.ndindex(PEOPLE.shape):
        values = table[bands == band, 1 + figure]
        if np.isfinite(values).any():
            medians[band, figure] = np.nanmedian(values)
    return np.asarray(medians / PEOPLE)


def shove_in_drop(clip: Motion, frame: int, settings: DropSettings = DEFAULT_SETTINGS) -> list[Stagger]:
    """A stagger for each of `SHOVE_NEWTONS`, as DROP gives it with the trained prior."""
    ahead, staggers = heading_to_axes(compute_heading(clip.in_world()[0][frame]))[:, 0], []
    for newtons in SHOVE_NEWTONS.tolist():
        push = Push(frame, "spine3", newtons * ahead, SHOVE_SECONDS)
        simulation = Simulation(Scene([Character(clip)], [push], seed=newtons), settings)
        simulation.advance(frame + WATCHED_FRAMES)
        response = simulation.build_motion(0, frame - 1, frame - 1 + WATCHED_FRAMES)
        staggers.append(measure_stagger(response.in_world()[0]))
    return staggers
