"""A tread that is stepped on twice is in one place, however the path has drifted in between."""

from itertools import groupby

import numpy as np

from ..contacts.parts import FEET, HEELS
from .footholds import Footholds, shifted_path
from .stances import Stance, Trace

MOST_DRIFT = 0.6
"""Metres. Footholds that are farther apart are on different stairs."""
MOST_STANCES = 2
"""On one tread. With more, it is a landing, and wide."""


def retraced(trace: Trace, footholds: Footholds) -> np.ndarray:
    """The shift (T, 3) of the path, along the stairs, that puts each later visit to a tread where the first was."""
    feet = [(stance, level) for stance, level in zip(*footholds, strict=True) if stance.part in FEET and stance.bears]
    visits = [(level, [stance for stance, _ in group]) for level, group in groupby(feet, lambda each: each[1])]
    treads: list[tuple[float, np.ndarray, np.ndarray]] = []
    stances, shifts, shift = [], [], np.zeros(2)
    for (before, left), (level, here), (after, arrived) in zip(visits, visits[1:], visits[2:], strict=False):
        if len(here) > MOST_STANCES or (level - before) * (after - level) < 0:
            continue
        place = np.mean([_middle(trace, stance) for stance in here], axis=0)
        for known, first_place, way in treads:
            if known == level and np.linalg.norm(first_place - place - shift) < MOST_DRIFT:
                shift = shift + way * (way @ (first_place - place - shift))
                break
        else:
            way = _middle(trace, arrived[0]) - _middle(trace, left[-1])
            treads.append((level, place + shift, way / (np.linalg.norm(way) + 1e-9)))
        stances += here
        shifts += [shift] * len(here)
    return shifted_path(trace, stances, shifts)


def _middle(trace: Trace, stance: Stance) -> np.ndarray:
    return np.median(trace.places[stance.frames, [stance.part, HEELS[stance.part]]].mean(1), axis=0)
