"""The surfaces of the given props that are near a contact."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....core.motion.motion import Motion
from ....core.runs import find_runs
from ....core.scene.terrain import Terrain, evaluate_planes
from ..parts import FEET, WHOLE_PARTS
from ..plan import HIGHEST_FOOT, ContactPlan
from .stances import PartPaths

PATH_ERROR = 0.2
"""Metres by which a capture misplaces a contact along the floor."""
LONGEST_SWING = 1.0
"""Seconds for which a foot that is off the ground still counts as taking a step."""
_COMPASS = np.array([[np.cos(angle), np.sin(angle)] for angle in np.arange(8) * np.pi / 4])
_SHIFTS = np.concatenate([np.zeros((1, 2)), *(reach * _COMPASS for reach in (0.07, 0.15, 0.28))])
"""Where surfaces are looked for around a contact."""


class NearbySurfaces(NamedTuple):
    """K surfaces around a contact: the shift (K, 2) that reaches each, its plane (K, 3) and its height (K,)."""

    shifts: np.ndarray
    planes: np.ndarray
    levels: np.ndarray

    @classmethod
    def around(cls, terrain: Terrain, places: np.ndarray) -> "NearbySurfaces":
        place = np.median(places, axis=0)
        rows, planes = terrain.find_surfaces(place + _SHIFTS)
        if not len(rows):  # deep inside a wall
            rows, planes = np.zeros(1, int), np.zeros((1, 3))
        return cls(_SHIFTS[rows], planes, evaluate_planes(planes, place + _SHIFTS[rows]))

    def nearest(self, height: float, error: float) -> int:
        return int((((self.levels - height) / error) ** 2 + (self.shifts**2).sum(1) / PATH_ERROR**2).argmin())


def assign_surfaces(motion: Motion, plan: ContactPlan, terrain: Terrain) -> ContactPlan:
    """The plan with each contact of the grounded `motion` on the plane of its nearest surface."""
    paths, ground = PartPaths(motion), np.zeros((*plan.down.shape, 3))
    for part in WHOLE_PARTS:
        for frames in (slice(*span) for span in find_runs(plan.down[:, part])):
            choices = NearbySurfaces.around(terrain, paths.places[frames, part])
            ground[frames, part] = choices.planes[choices.nearest(np.median(paths.heights[frames, part]), HIGHEST_FOOT)]
    # A sheet has no inside, so nothing else would bring back a foot that swings through a ramp.
    for foot in FEET:
        for start, stop in find_runs(~plan.down[:, foot]):
            if start > 0 and stop < len(motion) and stop - start < LONGEST_SWING * motion.fps:
                ends = ground[[start - 1, stop], foot]
                ground[start:stop, foot] = ends[evaluate_planes(ends, paths.places[start:stop, foot, None]).argmin(1)]
    return replace(plan, ground=ground)


def find_uneven_frames(motion: Motion, terrain: Terrain) -> np.ndarray:
    """(T,) where the two feet are over different ground."""
    stride, uneven = round(motion.fps / 4), []
    for places in PartPaths(motion[::stride]).places[:, FEET]:
        rows, planes = terrain.find_surfaces(places)
        tops = [evaluate_planes(planes, places[foot])[rows == foot].max(initial=0) for foot in FEET]
        uneven.append(abs(tops[0] - tops[1]) > 0.01)
    return np.repeat(np.convolve(uneven, np.ones(3))[1:-1] > 0, stride)[: len(motion)]
