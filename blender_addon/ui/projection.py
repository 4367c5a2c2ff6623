"""Converts between world positions and a 3D view's pixels."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Context
from bpy_extras.view3d_utils import region_2d_to_location_3d


def world_to_pixels(context: Context, points: np.ndarray) -> np.ndarray:
    """Pixels (N, 2) of `points` (N, 3). A point behind the camera gives NaN."""
    matrix = np.array(context.region_data.perspective_matrix)
    clip = points @ matrix[:, :3].T + matrix[:, 3]
    depth = np.where(clip[:, 3:] > 1e-6, clip[:, 3:], np.nan)
    return (clip[:, :2] / depth + 1) / 2 * (context.region.width, context.region.height)


def measure_pixel_distances(context: Context, points: np.ndarray, pixel: Sequence[float]) -> np.ndarray:
    """Distances (N,) from `pixel` to `points` (N, 3), in pixels. A point behind the camera is infinitely far."""
    return np.nan_to_num(np.linalg.norm(world_to_pixels(context, points) - pixel, axis=1), nan=np.inf, posinf=np.inf)


def pixel_to_world(context: Context, point: np.ndarray | Sequence[float], pixel: Sequence[float]) -> np.ndarray:
    """The world position under `pixel`, at the same depth in the view as `point`."""
    return np.array(region_2d_to_location_3d(context.region, context.region_data, pixel, tuple(point)))
