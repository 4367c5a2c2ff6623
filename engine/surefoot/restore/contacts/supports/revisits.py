"""A tread that is stepped on twice is in one place, however the path has drifted in between."""

from itertools import groupby

import numpy as np

from ..parts import FEET, HEELS
from .footholds import Footholds, interpolate_shifts
from .stances import PartPaths, Stance

MOST_DRIFT = 0.6
"""Metres. Footholds that are farther apart are on different stairs."""
MOST_STANCES = 2
"""On one tread. With more, it is a landing, and wide."""


def align_revisited_treads(paths: PartPaths, footholds: Footholds) -> np.ndarray:
    """The shift (T, 3) of the path, along the stairs, that puts each later visit to a tread where the first was."""
    feet = [(stance, level) for stance, level in zip(*footholds, strict=True) if stance.part in FEET and stance.bears]
    visits = [(level, [stance for stance, _ in group]) for level, group in groupby(feet, lambda each: each[1])]
    treads: list[tuple[float, np.ndarray, np.ndarray]] = []
    stances, shifts, shift = [], [], np.zeros(2)
    for (before, left), (level, here), (after, arrived) in zip(visits, visits[1:], visits[2:], strict=False):
        if len(here) > MOST_STANCES or (level - before) * (after - level) < 0:
            continue
        place = np.mean([_locate_foot(paths, stance) for stance in here], axis=0)
        for known, first_place, way in treads:
            if known == level and np.linalg.norm(first_place - place - shift) < MOST_DRIFT:
                shift = shift + way * (way @ (first_place - place - shift))
                break
        else:
            way = _locate_foot(paths, arrived[0]) - _locate_foot(paths, left[-1])
            treads.append((level, place + shift, way / (np.linalg.norm(way) + 1e-9)))
        stances += here
        shifts += [shift] * len(here)
    return interpolate_shifts(paths, stances, shifts)


def _locate_foot(paths: PartPaths, stance: Stance) -> np.ndarray:
    return np.median(paths.places[stance.frames, [stance.part, HEELS[stance.part]]].mean(1), axis=0)
