"""Which surface of the given props each contact is on.

The path drifts, so a foot may be captured beside its step, and its height says little. The rises from one stance to
the next say much, so all stances choose together.
"""

import numpy as np

from ....core.runs import find_runs
from ....core.scene.terrain import Terrain
from ..network import ContactProbabilities
from ..parts import OTHER_PARTS, SEAT
from ..plan import DOWN_PROBABILITY, HIGHEST_FOOT, HIGHEST_OTHER_PART
from .footholds import Footholds, interpolate_shifts
from .seats import SEAT_HEIGHTS, find_seat_candidates, measure_seat_height
from .stances import (
    PartPaths,
    Stance,
    estimate_rise_error,
    find_foot_stances,
    find_predecessors,
    measure_rise,
    stances_to_mask,
)
from .surfaces import PATH_ERROR, NearbySurfaces

STRIDE_ERROR, HEIGHT_ERROR = 0.1, 0.5
"""Metres of capture error in a stance's place against the one before it, and in its height."""


def match_footholds(
    paths: PartPaths, probabilities: ContactProbabilities, terrain: Terrain
) -> tuple[Footholds, np.ndarray]:
    """The footholds, and the path's shift (T, 3) onto them."""
    count, resting = len(paths.heights), find_seat_candidates(paths, probabilities)
    feet = find_foot_stances(paths, probabilities, stances_to_mask(resting, count)) or find_foot_stances(
        paths, probabilities, np.zeros(count, bool)
    )
    off_feet = ~stances_to_mask(feet, count)
    above = paths.heights - paths.heights.min(1, keepdims=True)
    low = above < SEAT_HEIGHTS[0]  # a higher part may bear on something that was not given
    others = [
        Stance(part, *span)
        for part in OTHER_PARTS
        for span in find_runs((probabilities.contact[:, part] > DOWN_PROBABILITY) & off_feet & low[:, part])
    ]
    sure = [each for each in feet + others if each.bears or np.median(above[each.frames, each.part]) < HIGHEST_FOOT / 2]
    sure.sort(key=lambda stance: stance.start)
    levels, shifts = _choose_surfaces(paths, sure, terrain)
    lowest, path = Footholds(sure, levels).table(count).min(1), interpolate_shifts(paths, sure, shifts)

    # A seat, or a foot that is only put up on something, rests there if there is something at that height.
    for stance in resting + [each for each in feet if each not in sure]:
        frames, sits = stance.frames, stance.part == SEAT
        height = lowest[frames].min() + (
            measure_seat_height(paths, stance) if sits else np.median(above[frames, stance.part])
        )
        choices = NearbySurfaces.around(terrain, paths.places[frames, stance.part] + path[frames, :2])
        best, allowed = choices.nearest(height, HIGHEST_FOOT), HIGHEST_OTHER_PART if sits else HIGHEST_FOOT
        if abs(choices.levels[best] - height) < allowed < choices.levels[best] - lowest[frames].min():
            sure.append(stance._replace(bears=True))
            levels.append(float(choices.levels[best]))
            shifts.append(path[frames, :2].mean(0) + choices.shifts[best])
    return Footholds(sure, levels), interpolate_shifts(paths, sure, shifts)


def _choose_surfaces(paths: PartPaths, stances: list[Stance], terrain: Terrain) -> tuple[list[float], list[np.ndarray]]:
    """The cheapest level and shift for each stance, by dynamic programming from the last to the first."""
    choices = [NearbySurfaces.around(terrain, paths.places[stance.frames, stance.part]) for stance in stances]
    costs = [
        (each.shifts**2).sum(1) / PATH_ERROR**2
        + np.log1p(((each.levels - paths.heights[stance.start, stance.part]) / HEIGHT_ERROR) ** 2)
        for each, stance in zip(choices, stances, strict=True)
    ]
    before, answers = find_predecessors(stances), {}
    for index in range(len(stances) - 1, 0, -1):
        pair, earlier, later = (stances[before[index]], stances[index]), choices[before[index]], choices[index]
        missed = (later.levels - earlier.levels[:, None] - measure_rise(paths, *pair)) / estimate_rise_error(
            paths, *pair
        )
        strides = ((later.shifts - earlier.shifts[:, None]) ** 2).sum(2) / STRIDE_ERROR**2
        table = costs[index] + 4 * np.log1p(missed**2 / 4) + strides
        costs[before[index]], answers[index] = costs[before[index]] + table.min(1), table.argmin(1)
    picks: list[int] = []
    for index, cost in enumerate(costs):
        picks.append(answers[index][picks[before[index]]] if index else int(cost.argmin()))
    picked = list(zip(choices, picks, strict=True))
    return [float(each.levels[pick]) for each, pick in picked], [each.shifts[pick] for each, pick in picked]
