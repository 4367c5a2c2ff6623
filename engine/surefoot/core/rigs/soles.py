"""A foot's three capsules, fitted to its shoe."""

import numpy as np

from .rest_pose import UP

_EDGE_RADIUS, _LEAST_RADIUS = 0.015, 0.008
"""Metres, on an adult. Heels and toes are thin, so that they can reach into a sole's corners."""
_GIVE = 0.001
"""Metres by which a tilted sole may pass its capsules."""
_PITCHES, _ROLLS = np.radians(np.arange(5, 76, 10)), np.radians(np.arange(5, 36, 10))
"""How far a foot that touches the floor may be tilted."""
_BEARINGS = np.radians(np.arange(-30, 31))
"""How far a shoe may point in or out at rest. It lies along the one that makes it narrowest."""


def sole_capsules(shoe: np.ndarray, ball: np.ndarray, outward: int, size: float, bends: bool) -> np.ndarray:
    """(3, 7) the heel, ball and toes: the inner end, the outer end and the radius.

    `shoe` (V, 3) and the `ball` joint are in rest space, and `outward` is 1 for the left foot and -1 for the right.
    A foot that never `bends` rolls over its tip, so its ball goes there.
    """
    lefts = np.column_stack([np.cos(_BEARINGS), 0 * _BEARINGS, np.sin(_BEARINGS)])
    left = lefts[np.ptp(shoe @ lefts.T, axis=0).argmin()]
    ahead = np.cross(left, UP)
    axes = np.array([left * outward, UP, ahead])
    sole = shoe[:, 1].min()
    across, heights, along = (shoe @ axes.T - sole * UP).T

    def reach(distances: np.ndarray, among: np.ndarray, radius: float, tilts: np.ndarray) -> float:
        """How far out a sphere on the sole must sit to touch the floor before these vertices, at any of `tilts`."""
        lowest = (np.outer(distances[among], np.sin(tilts)) - np.outer(heights[among], np.cos(tilts))).max(0)
        return float(((lowest - _GIVE - radius * (1 - np.cos(tilts))) / np.sin(tilts)).max())

    def capsule(forward: float, radius: float, among: np.ndarray) -> list[float]:
        inner, outer = -reach(-across, among, radius, _ROLLS), reach(across, among, radius, _ROLLS)
        middle, half_width = (inner + outer) / 2, max((outer - inner) / 2, _LEAST_RADIUS * size)
        ends = np.array([[middle + side * half_width, sole + radius, forward] for side in (-1, 1)]) @ axes
        return [*ends.ravel(), radius]

    thin, every, middle = _EDGE_RADIUS * size, np.full(len(shoe), True), (along.min() + along.max()) / 2
    heel = capsule(-reach(-along, every, thin, _PITCHES), thin, along <= (along.min() + middle) / 2)
    tip = reach(along, every, thin, _PITCHES)
    if not bends:
        return np.array([heel, *[capsule(tip, thin, along >= middle)] * 2])
    # The ball is centred on its joint, so that a raised heel leaves the toes' sole on the floor.
    pivot = capsule(ball @ ahead, max(ball[1] - sole, _LEAST_RADIUS * size), along >= middle)
    toes = along >= min((ball @ ahead + along.max()) / 2, along.max())
    return np.array([heel, pivot, capsule(tip, thin, toes)])
