"""Moves two characters' paths apart where no change of pose could keep their bodies separate."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...core.runs import find_runs
from ...core.scene.overlap import find_overlaps_between
from ..trajopt.problem import Neighbour

_DISTANCES = np.arange(21) * 0.04


def plan_sidestep(one: Neighbour, other: Neighbour, depth: float, reach: float) -> np.ndarray:
    """(T, 3) a shift of `one` that brings every overlap of more than `depth` metres down to half of `depth`.

    The shift is smoothed over about `reach` frames.
    """

    def overlaps_deeper(frames: slice, shift: np.ndarray, than: float) -> np.ndarray:
        ours, theirs = one.points[frames] + shift, other.points[frames]
        return np.isin(np.arange(len(ours)), find_overlaps_between(ours, one.radii, theirs, other.radii, -than).frames)

    path_shift = np.zeros((len(one.points), 3))
    for start, stop in find_runs(
        maximum_filter1d(overlaps_deeper(slice(None), path_shift[0], depth), round(2 * reach))
    ):
        frames, needed = slice(start, stop), np.zeros(len(path_shift))
        side = _choose_side((one.points[frames] - other.points[frames]).mean(1) * [1, 1, 0])
        for tried, further in pairwise(_DISTANCES):
            if not (stuck := overlaps_deeper(frames, tried * side, depth / 2)).any():
                break
            needed[frames][stuck] = further
        path_shift += np.outer(
            gaussian_filter1d(maximum_filter1d(needed, round(3 * reach)), reach, mode="nearest"), side
        )
    return path_shift


def _choose_side(apart: np.ndarray) -> np.ndarray:
    """The direction to step in: away from the other or, if the two pass each other, across the line of passing."""
    apart = apart[np.isfinite(apart).all(1)]
    side = apart.mean(0)
    if apart[0] @ apart[-1] <= 0:
        across = np.cross(apart[-1] - apart[0], [0, 0, 1])
        side = across * np.copysign(1, across @ side)
    return side / np.linalg.norm(side) if side.any() else np.array([1.0, 0, 0])
