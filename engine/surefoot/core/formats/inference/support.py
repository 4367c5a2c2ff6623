"""How well a floor under a body would hold it up."""

import numpy as np

from ...scene.body import Body
from ...scene.friction import build_friction_rays

_DIRECTIONS = build_friction_rays(1.0, count=8)[:, :2]


def measure_support_margin(body: Body, points: np.ndarray, support_height: float) -> np.ndarray:
    """(T,) metres that the centre of mass is inside the polygon of the lowest of `points` (T, 42, 3), with Z up.

    It is negative outside. Points within `support_height` metres of the lowest one may bear weight.
    """
    heights = body.heights(points)
    is_low = heights < heights.min(1, keepdims=True) + support_height
    extents = (points - body.centre_of_mass(points)[:, None])[..., :2] @ _DIRECTIONS.T
    return np.where(is_low[..., None], extents, -np.inf).max(1).min(1)
