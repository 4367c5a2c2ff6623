"""Stances with their heights, and the contacts that follow from them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ....core.motion.motion import Motion
from ....core.runs import find_runs
from ..network import ContactProbabilities
from ..parts import BALLS, FEET, HEELS, PART_NAMES, SEAT, WHOLE_PARTS
from ..plan import ContactPlan, plan_contacts
from .stances import PartPaths, Stance

EDGE_FRAMES = 2
"""At each end of a stance, in which the foot may still be moving."""
SAME_GROUND = 0.03
"""Metres within which two levels under one contact are the same."""


class Footholds(NamedTuple):
    """Each stance's level, in metres above the floor."""

    stances: list[Stance]
    levels: list[float]

    def table(self, count: int) -> np.ndarray:
        """(count, parts) the level under each part. One that does not stand has the lower of the levels around it."""
        table = np.full((count, len(PART_NAMES)), np.nan)
        for edge in (EDGE_FRAMES, 0):
            for stance, level in zip(self.stances, self.levels, strict=True):
                table[max(stance.start - edge, 0) : stance.stop + edge, stance.part] = level
        anywhere = _fill_gaps(np.fmin.reduce(np.delete(table, SEAT, axis=1), axis=1), np.zeros(count))
        for foot in FEET:
            around = np.minimum(_fill_gaps(table[:, foot], anywhere), anywhere)
            table[:, foot] = np.where(np.isnan(table[:, foot]), around, table[:, foot])
        table[:, HEELS + BALLS] = table[:, FEET + FEET]
        return np.where(np.isnan(table), table[:, FEET].min(1, keepdims=True), table)

    def plan(self, motion: Motion, probabilities: ContactProbabilities) -> ContactPlan:
        if not any(self.levels):
            return plan_contacts(motion, probabilities)
        contact = probabilities.contact.copy()
        for stance, level in zip(self.stances, self.levels, strict=True):
            if level and stance.bears:  # the network is less sure of a raised foot
                edge = EDGE_FRAMES * (stance.part != SEAT)
                contact[stance.start + edge : stance.stop - edge, stance.part] = 1
        return plan_contacts(motion, probabilities._replace(contact=contact), self.table(len(motion)))


def interpolate_shifts(paths: PartPaths, stances: list[Stance], shifts: list[np.ndarray]) -> np.ndarray:
    """(T, 3) a smooth shift that is about `shifts` (2,) in each of the `stances`."""
    sums = np.zeros((len(paths.heights), 3))
    for stance, shift in zip(stances, shifts, strict=True):
        sums[stance.frames] += [*shift, 1]
    known, path = np.flatnonzero(sums[:, 2]), np.zeros_like(sums)
    for axis in range(2 * bool(stances)):
        path[:, axis] = np.interp(np.arange(len(sums)), known, sums[known, axis] / sums[known, 2])
    return gaussian_filter1d(path, paths.fps / 4, axis=0, mode="nearest")


def enforce_one_level(plan: ContactPlan) -> ContactPlan:
    """Give each contact one level. Small changes are removed, and at a large one the part lifts off briefly."""
    if plan.ground is None:
        return plan
    down, ground = plan.down.copy(), plan.ground.copy()
    for part in WHOLE_PARTS:
        for start, stop in find_runs(down[:, part]):
            levels = ground[start:stop, part, 2]
            levels[:] = np.where(np.abs(levels - np.median(levels)) < SAME_GROUND, np.median(levels), levels)
            for change in start + 1 + np.flatnonzero(np.diff(levels)):
                shorter = (
                    slice(max(change - 4, start), change)
                    if change - start < stop - change
                    else slice(change, change + 4)
                )
                down[shorter, part] = False
    down[:, HEELS + BALLS] &= down[:, FEET + FEET]
    return replace(plan, down=down, ground=ground * down[..., None])


def _fill_gaps(values: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    values, gaps = values.copy(), np.isnan(values)
    if gaps.all():
        return otherwise
    for start, stop in find_runs(gaps):
        values[start:stop] = np.nanmin(values[max(start - 1, 0) : stop + 1])
    return values
