"""Infers a slope from several steps in a row that each rise or fall, under a body that stays upright."""

from dataclasses import dataclass

import numpy as np

from ....core.runs import find_runs
from .stances import ANKLES, PartPaths, Stance, find_predecessors, measure_rise


@dataclass(frozen=True)
class SlopeWalkSettings:
    """Lengths are an average adult's."""

    shortest_step: float = 0.4  # m; over a shorter one the rise says little
    least_slope: float = 0.04  # of every step, both within the pose and along the path
    mean_slope: float = 0.11  # of them all; a level clip can keep a tilt of half that
    doubtful_slope: float = 0.065  # from which a walk that is taken to be level is offered for review
    sole_share: float = 0.5  # of the slope, that the planted soles must show too
    fewest_steps: int = 3


SLOPE_WALK_SETTINGS = SlopeWalkSettings()


def find_slopes(
    paths: PartPaths, stances: list[Stance], settings: SlopeWalkSettings = SLOPE_WALK_SETTINGS
) -> tuple[np.ndarray, np.ndarray]:
    """Each stance's height above the lowest one, and which stances may be on a slope, whether they are or not."""
    before, rises, lengths = find_predecessors(stances), np.zeros((len(stances), 2)), np.zeros(len(stances))
    soles = np.zeros(len(stances))  # the rise over the step, if it were as steep as the sole
    for index, later in enumerate(stances):
        earlier = stances[before[index]]
        if later.part != earlier.part and later.start < earlier.stop:  # a runner's rises are too uncertain
            low, high = (np.median(paths.feet[each.frames, each.part], axis=0) for each in (earlier, later))
            rises[index] = measure_rise(paths, earlier, later), (high - low)[2]
            lengths[index] = np.hypot(*(high - low)[:2])
            normal = np.median(paths.rotations[later.frames, ANKLES[later.part], :, 1], axis=0)
            soles[index] = -normal[:2] @ (high - low)[:2]
    steps, kept = np.flatnonzero(lengths > settings.shortest_step), np.zeros((len(stances), 2))
    for sign in (1, -1):
        for start, stop in find_runs((sign * rises[steps]).min(1) > settings.least_slope * lengths[steps]):
            run = steps[start:stop]
            slope = abs(rises[run].mean()) / lengths[run].mean()
            slope *= len(run) >= settings.fewest_steps and soles[run].sum() / rises[run, 0].sum() > settings.sole_share
            kept[run] = np.outer(rises[run].mean(1), slope > np.array([settings.mean_slope, settings.doubtful_slope]))
    levels = np.zeros_like(kept)
    for index in range(1, len(stances)):
        levels[index] = levels[before[index]] + kept[index]
    sure, possible = (levels - levels.min(0)).T
    return sure, possible > 0
