"""Infers steps from two still feet at different heights, of which the upper one takes the weight."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .stances import PartPaths, Stance, estimate_rise_error, find_predecessors, measure_rise

LOWEST_STEP, STEEPEST_FLOOR = 0.1, 0.06
"""The least rise in metres, and more for each metre between the feet. A smaller one may be capture error or tilt."""
HIGHEST_STEP = 0.75
SAME_LEVEL = 0.085
"""Metres within which two levels are one."""
AGREEMENT = 0.45
"""The share of a step's height that must also show in the captured path, and in how much the upper leg is drawn up."""
SURE_STEP, FULL_AGREEMENT, SHARED_SECONDS = 0.125, 0.7, 0.13
"""A step is beyond doubt from this height in metres and this share in the legs, with both feet still for this long."""
LANDING_REACH, FLOOR_REACH = 0.25, 0.45
"""Metres by which a landing usually misses a known foothold, and the miss at which the floor is as likely."""
_FOOTHOLDS_RECALLED = 50


class _Step(NamedTuple):
    """From one stance up to the next, in metres. `height` is 0 if they may be level; `drop` is the most it falls."""

    height: float
    drop: float
    sure: bool = False
    trust: float = 0.0


def infer_step_levels(paths: PartPaths, stances: list[Stance]) -> np.ndarray:
    """The height of each stance above the floor. Only a rise within a pose makes a new level: a landing never does."""
    before = find_predecessors(stances)
    starts = [i for i, stance in enumerate(stances) if not i or stance.start > stances[before[i]].stop]
    levels = np.zeros(len(stances))
    for first, stop in pairwise([*starts, len(stances)]):
        steps = [_measure_step(paths, stances[before[index]], stances[index]) for index in range(first + 1, stop)]
        chain = _chain_levels(steps, [index - first for index in before[first + 1 : stop]])
        entry = _choose_landing_level(paths, stances, levels, first, before[first]) if levels[:first].any() else 0.0
        known = np.unique(np.append(levels[:first], 0))
        levels[first:stop] = [_snap_level(level, known) for level in chain + max(entry - chain[0], -chain.min())]
    return levels


def _chain_levels(steps: list[_Step], before: list[int]) -> np.ndarray:
    """The levels of stances that follow each other without a gap. They are level unless one step is beyond doubt."""
    levels = np.zeros(len(steps) + 1)
    if not any(step.sure for step in steps):
        return levels
    for index, (step, earlier) in enumerate(zip(steps, before, strict=True), start=1):
        known, level = levels[:index], levels[earlier]
        below = known[known < level].max(initial=-np.inf)
        # People drop onto a step that they know before both feet are still, which shows only part of its height.
        quick = not step.sure and AGREEMENT * (level - below) < step.drop < level - below
        levels[index] = below if quick else _snap_level(level + step.height, known)
    # Each level's height is then the one that best suits all the steps onto it and off it.
    rough, which = np.unique(levels, return_inverse=True)
    rows = np.eye(len(rough))[which[1:]] - np.eye(len(rough))[which[before]]
    trust, heights = np.array([(step.trust, step.height) for step in steps]).T
    return (rough + np.linalg.lstsq(trust[:, None] * rows, trust * (heights - rows @ rough))[0])[which]


def _measure_step(paths: PartPaths, earlier: Stance, later: Stance) -> _Step:
    shared, reach = min(earlier.stop, later.stop) - later.start, round(paths.fps / 3)
    left, arrived = max(later.start - reach, earlier.start), min(later.start + shared + reach, later.stop)
    after = paths.heights[max(arrived - reach, later.start) : arrived, later.part]
    path = float(np.median(after) - np.median(paths.heights[left : min(left + reach, earlier.stop), earlier.part]))
    in_pose, lasting = measure_rise(paths, earlier, later), shared >= SHARED_SECONDS * paths.fps
    height = in_pose if lasting else (in_pose + path) / 2
    upper, both = later if height > 0 else earlier, slice(max(later.start - 1, 0), later.start + max(shared, 1))
    apart = np.linalg.norm(paths.places[later.start, later.part] - paths.places[both.start, earlier.part])
    drawn_up = float(np.max(paths.legs[both, 1 - upper.part] - paths.legs[both, upper.part]))
    drop = min(max(-in_pose, -path), drawn_up / FULL_AGREEMENT) if height < 0 else 0.0
    possible = upper.bears and LOWEST_STEP + STEEPEST_FLOOR * apart < abs(height) < HIGHEST_STEP
    # A tilt shortens neither leg. A foot that hovered, and came down to take the weight, leaves the path level.
    if not possible or min(drawn_up / abs(height), path / height) < AGREEMENT:
        return _Step(0.0, drop)
    sure = lasting and drawn_up > FULL_AGREEMENT * abs(height) and abs(height) > SURE_STEP
    return _Step(height, drop, sure, min(shared + 1, reach) / reach)


def _snap_level(level: float, known: np.ndarray) -> float:
    nearest = known[np.abs(known - level).argmin()]
    return float(nearest if abs(nearest - level) < SAME_LEVEL else level)


def _choose_landing_level(paths: PartPaths, stances: list[Stance], levels: np.ndarray, index: int, left: int) -> float:
    """The floor or a known foothold, whichever suits the captured fall and the place better."""
    landing, take_off = stances[index], stances[left]
    known = np.flatnonzero(levels[:index])[-_FOOTHOLDS_RECALLED:]
    footholds = np.array([paths.places[stances[each].stop - 1, stances[each].part] for each in known])
    distances = np.append(np.linalg.norm(footholds - paths.places[landing.start, landing.part], axis=1), FLOOR_REACH)
    choices = np.append(levels[known], 0)
    error = estimate_rise_error(paths, take_off, landing)
    missed = choices - levels[left] - measure_rise(paths, take_off, landing)
    return float(choices[((missed / error) ** 2 + (distances / LANDING_REACH) ** 2).argmin()])
