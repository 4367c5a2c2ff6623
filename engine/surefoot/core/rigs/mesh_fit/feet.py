"""A foot's three capsules, fitted to its shoe."""

import numpy as np

from ..rest_pose import LEFT, UP

_EDGE_RADIUS, _LEAST_RADIUS = 0.015, 0.008
"""Metres, on an adult. Heels and toes are thin, so that they can reach into a sole's corners."""
_GIVE = 0.001
"""Metres by which a tilted sole may pass its capsules."""
_PITCHES, _ROLLS = np.radians(np.arange(5, 76, 10)), np.radians(np.arange(5, 36, 10))
"""How far a foot that touches the floor may be tilted."""
_BEARINGS = np.radians(np.arange(-30, 31))
"""How far a shoe may point in or out at rest. It lies along the one that makes it narrowest."""


def fit_foot_capsules(shoe: np.ndarray, ball: np.ndarray, outward: int, size: float, bends: bool) -> np.ndarray:
    """(3, 7) the heel, ball and toes: the inner end, the outer end and the radius.

    `shoe` (V, 3) and the `ball` joint are in rest space, and `outward` is 1 for the left foot and -1 for the right.
    A foot that never `bends` rolls over its tip, so its ball goes there.
    """
    sole, thin = shoe[:, 1].min(), _EDGE_RADIUS * size
    shoe = shoe - sole * UP
    lefts = np.column_stack([np.cos(_BEARINGS), 0 * _BEARINGS, np.sin(_BEARINGS)])
    left = lefts[np.ptp(shoe @ lefts.T, axis=0).argmin()]
    ahead = np.cross(left, UP)
    along = shoe @ ahead

    def capsule(part: np.ndarray, across: np.ndarray, through: np.ndarray, radius: float) -> list[float]:
        """Along `across`, over the point `through` of the sole, and as wide as `part` of the shoe."""
        inner, outer = (side * _reach(part, side * outward * across, radius, _ROLLS) for side in (-1, 1))
        places = (inner + outer) / 2 + np.array([-1, 1]) * max((outer - inner) / 2, _LEAST_RADIUS * size)
        ends = through + np.outer(outward * places - through @ across, across) + (sole + radius) * UP
        return [*ends.ravel(), radius]

    back, tip = (way * _reach(shoe, way, thin, _PITCHES) for way in (-ahead, ahead))
    heel = capsule(shoe[along <= along.min() + np.ptp(along) / 4], left, back, thin)
    front = shoe[along >= along.max() - np.ptp(along) / 2]
    if not bends:
        return np.array([heel, *[capsule(front, left, tip, thin)] * 2])
    # The ball lies along the toes' hinge, so that a raised heel leaves their sole on the floor.
    pivot = capsule(front, LEFT, ball * (1 - UP), max(ball[1] - sole, _LEAST_RADIUS * size))
    return np.array([heel, pivot, capsule(shoe[along >= min(ball @ ahead, along.max())], left, tip, thin)])


def _reach(part: np.ndarray, way: np.ndarray, radius: float, tilts: np.ndarray) -> float:
    """How far along `way` a sphere on the sole must sit to touch the floor before `part` (V, 3), at any of `tilts`."""
    lowest = (np.outer(part @ way, np.sin(tilts)) - np.outer(part[:, 1], np.cos(tilts))).max(0)
    return float(((lowest - _GIVE - radius * (1 - np.cos(tilts))) / np.sin(tilts)).max())
