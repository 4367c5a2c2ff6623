"""Helpers for terms whose number of residuals differs from frame to frame."""

import numpy as np

from ..linearisation import Linearisation
from ..solver import Residuals


def select_active(weights: np.ndarray) -> np.ndarray:
    """(T, K) the columns of `weights` (T, N) that are not zero in each frame, padded with some that are."""
    return np.argsort(weights == 0, axis=1, kind="stable")[:, : max(np.count_nonzero(weights, axis=1).max(), 1)]


def pick(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(T, K, ...) each frame's own `columns` (T, K) of `values` (T, N, ...)."""
    return values[np.arange(len(columns))[:, None], columns]


def build_height_rows(pose: Linearisation, errors: np.ndarray, weights: np.ndarray) -> Residuals:
    """Residuals for `errors` (T, 42) in the heights of the points."""
    used = select_active(weights)
    weights = pick(weights, used)
    directions = weights[..., None] * pick(pose.uphill, used)
    jacobian = pose.jacobian(pose.body.point_joints[used], pick(pose.points, used), directions)
    return Residuals(weights * pick(errors, used), (jacobian,))


def group_by_frame(values: np.ndarray, frames: np.ndarray, count: int) -> np.ndarray:
    """(count, K, ...) the `values` of each frame, padded with zeros. `frames` gives each value's frame, in order."""
    slots = np.arange(len(frames)) - np.searchsorted(frames, frames)
    table = np.zeros((count, slots.max() + 1, *values.shape[1:]), values.dtype)
    table[frames, slots] = values
    return table
