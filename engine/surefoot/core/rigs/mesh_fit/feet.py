"""Fit a foot's three capsules to its shoe. They lie across the sole: at the heel, the ball and the toes."""

import numpy as np

from ..rest_pose import LEFT, UP
from .settings import MeshFitSettings


def fit_foot_capsules(
    shoe: np.ndarray, ball: np.ndarray, outward: int, size: float, bends: bool, settings: MeshFitSettings
) -> np.ndarray:
    """(3, 7) for the heel, ball and toes: the inner end, the outer end and the radius.

    `shoe` (V, 3) and the `ball` joint are in rest space. `outward` is 1 for the left foot and -1 for the right.
    A foot that never `bends` at the toes rolls over its tip, so its ball capsule goes there.
    """
    sole, edge_radius, min_radius = shoe[:, 1].min(), settings.edge_radius * size, settings.min_radius * size
    shoe = shoe - sole * UP
    # The shoe's own left is the horizontal direction in which it is narrowest.
    headings = np.radians(np.arange(-settings.max_toe_out_degrees, settings.max_toe_out_degrees + 1))
    lefts = np.column_stack([np.cos(headings), np.zeros_like(headings), np.sin(headings)])
    left = lefts[np.ptp(shoe @ lefts.T, axis=0).argmin()]
    forward = np.cross(left, UP)
    along = shoe @ forward

    def fit(vertices: np.ndarray, across: np.ndarray, through: np.ndarray, radius: float) -> list[float]:
        """Return a capsule along `across`, above the point `through` of the sole, and as wide as `vertices`."""
        inner, outer = (
            side * _find_edge(vertices, side * outward * across, radius, settings.roll_degrees, settings.tolerance)
            for side in (-1, 1)
        )
        offsets = (inner + outer) / 2 + np.array([-1, 1]) * max((outer - inner) / 2, min_radius)
        ends = through + np.outer(outward * offsets - through @ across, across) + (sole + radius) * UP
        return [*ends.ravel(), radius]

    back, tip = (
        direction * _find_edge(shoe, direction, edge_radius, settings.pitch_degrees, settings.tolerance)
        for direction in (-forward, forward)
    )
    heel = fit(shoe[along <= along.min() + np.ptp(along) / 4], left, back, edge_radius)
    front_half = shoe[along >= along.max() - np.ptp(along) / 2]
    if not bends:
        toes = fit(front_half, left, tip, edge_radius)
        return np.array([heel, toes, toes])
    # The ball capsule's axis is the toes' hinge, so that raising the heel leaves the toes flat on the floor.
    hinge = fit(front_half, LEFT, ball * (1 - UP), max(ball[1] - sole, min_radius))
    return np.array([heel, hinge, fit(shoe[along >= min(ball @ forward, along.max())], left, tip, edge_radius)])


def _find_edge(
    vertices: np.ndarray, direction: np.ndarray, radius: float, tilt_degrees: tuple[float, ...], tolerance: float
) -> float:
    """Return how far along `direction` a sphere on the sole must be to touch the floor before `vertices` (V, 3).

    When the foot tilts by t towards `direction`, a point at distance d and height h sinks to the depth
    d sin t - h cos t, and the bottom of the sphere to d sin t + radius (1 - cos t).
    """
    tilts = np.radians(tilt_degrees)
    depths = (np.outer(vertices @ direction, np.sin(tilts)) - np.outer(vertices[:, 1], np.cos(tilts))).max(0)
    return float(((depths - tolerance - radius * (1 - np.cos(tilts))) / np.sin(tilts)).max())
