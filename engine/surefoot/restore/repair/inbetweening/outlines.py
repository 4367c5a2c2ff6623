"""A mask's outline and distance field, in metres from the pelvis in the plane that faces the camera."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter, map_coordinates

from ....core.motion.footage import Footage
from ..silhouettes import Silhouette, is_in_image

CELL = 0.0125
POINT_SPACING = 4 * CELL
"""Metres: of the distance field's grid, and roughly between the outline's points."""
_MARGIN = 0.35
"""Metres around the body within which the mask is read."""


class Outline(NamedTuple):
    """
    points, normals: (N, 2). The normals point outward.
    field: (3, h, w), the signed distance and its gradient, on a grid whose first cell is at `corner` (2,).
    """

    points: np.ndarray
    normals: np.ndarray
    field: np.ndarray
    corner: np.ndarray

    def sample(self, places: np.ndarray) -> np.ndarray:
        """(..., 3) the distance outside the mask at `places` (..., 2), and the direction in which it grows."""
        cells = np.moveaxis((places - self.corner) / CELL, -1, 0)[::-1]
        return np.stack([map_coordinates(each, cells, order=1, mode="nearest") for each in self.field], axis=-1)


def trace_outline(mask: Silhouette, camera: Footage, middle: np.ndarray, scale: float, body: np.ndarray) -> Outline:
    """Around the points `body` (N, 2). The pelvis is at the pixel `middle`, and a metre is `scale` pixels.

    Where the image ends, the person does not, so its edge is no outline and nothing beyond it is outside.
    """
    corner = body.min(0) - _MARGIN
    ticks = [np.arange(low, high + _MARGIN, CELL) for low, high in zip(corner, body.max(0), strict=True)]
    places = np.stack(np.meshgrid(*ticks), axis=-1)
    pixels = middle + scale * places
    covered, seen = mask.covers(pixels), is_in_image(camera, pixels)
    if not covered.any() or (covered | ~seen).all():
        return Outline(np.zeros((0, 2)), np.zeros((0, 2)), np.zeros((3, 1, 1)), corner)
    distance = distance_transform_edt(~covered & seen) - distance_transform_edt(covered | ~seen)
    blur = np.clip(0.6 * mask.pixel_size / scale / CELL, 1, 3)
    distance = gaussian_filter(CELL * (distance - np.sign(distance) / 2), blur, mode="nearest", truncate=2)
    gradient = np.stack(np.gradient(distance, CELL)[::-1])
    slope = np.hypot(*gradient)
    gradient /= np.maximum(slope, 0.3)
    on_edge = (np.abs(distance) < slope * CELL / 2) & (slope > 0.3)
    normals = gradient[:, on_edge].T
    points = places[on_edge] - normals * (distance[on_edge] / slope[on_edge])[:, None]
    within = is_in_image(camera, middle + scale * (points + np.array([-3, 3])[:, None, None] * CELL * normals)).all(0)
    # One point is kept for each square, and for each side of a thin limb in it.
    squares = np.floor((points - corner) / POINT_SPACING) @ [4, 4096] + (normals > 0) @ [1, 2]
    kept = np.flatnonzero(within)[np.unique(squares[within], return_index=True)[1]]
    return Outline(points[kept], normals[kept], np.concatenate([distance[None], gradient]), corner)
