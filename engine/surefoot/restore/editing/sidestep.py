"""How far two bodies' paths must part where no change of pose could keep them out of each other."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...core.runs import find_runs
from ...core.scene.overlap import find_overlaps_between
from ..trajopt.problem import Neighbour

SIDESTEP_SECONDS = 0.45
_DISTANCES = np.arange(21) * 0.04


def plan_sidestep(one: Neighbour, other: Neighbour, depth: float, fps: float) -> np.ndarray:
    """(T, 3) a smooth shift of `one` for wherever they overlap by more than `depth` metres. It at least halves that."""

    def deeper(frames: slice, shift: np.ndarray, than: float) -> np.ndarray:
        ours, theirs = one.points[frames] + shift, other.points[frames]
        return np.isin(np.arange(len(ours)), find_overlaps_between(ours, one.radii, theirs, other.radii, -than).frames)

    way, reach = np.zeros((len(one.points), 3)), SIDESTEP_SECONDS * fps
    for start, stop in find_runs(maximum_filter1d(deeper(slice(None), way[0], depth), round(2 * reach))):
        frames, needed = slice(start, stop), np.zeros(len(way))
        side = _choose_side((one.points[frames] - other.points[frames]).mean(1) * [1, 1, 0])
        for tried, further in pairwise(_DISTANCES):
            if not (stuck := deeper(frames, tried * side, depth / 2)).any():
                break
            needed[frames][stuck] = further
        way += np.outer(gaussian_filter1d(maximum_filter1d(needed, round(3 * reach)), reach, mode="nearest"), side)
    return way


def _choose_side(apart: np.ndarray) -> np.ndarray:
    """Away from the other, or across the line of their passing if they change sides."""
    apart = apart[np.isfinite(apart).all(1)]
    side = apart.mean(0)
    if apart[0] @ apart[-1] <= 0:
        across = np.cross(apart[-1] - apart[0], [0, 0, 1])
        side = across * np.copysign(1, across @ side)
    return side / np.linalg.norm(side) if side.any() else np.array([1.0, 0, 0])
