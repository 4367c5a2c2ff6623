"""The gaps and spikes in the tracks of landmarks."""

import numpy as np

from ..containers.fields import is_bounded
from ..gaps import fill_vectors

_LEAST_SPIKE, _MOST_ACCELERATION = 0.1, 600.0
"""Metres and m/s^2. A point that leaves its course by more than both allow was mislabelled or badly triangulated."""


def find_seen(positions: np.ndarray) -> np.ndarray:
    """(T, M) where `positions` (T, M, 3) are neither NaN nor zeros."""
    return np.asarray(is_bounded(positions).all(-1) & positions.any(-1))


def find_spikes(points: np.ndarray, fps: float) -> np.ndarray:
    """(T, M) where `points` (T, M, 3), in metres, jump away for a frame or two and come back."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(points, ((2, 2), (0, 0), (0, 0)), "edge"), 5, axis=0)
    strays = np.linalg.norm(points - np.median(windows, axis=-1), axis=-1)
    return np.asarray(strays > max(_LEAST_SPIKE, _MOST_ACCELERATION / fps**2))


def fill_tracks(points: np.ndarray, seen: np.ndarray, rest_points: np.ndarray) -> np.ndarray:
    """Where `points` (T, M, 3) are not `seen` (T, M), each follows the nearest that is seen more often."""
    filled = np.where(seen[..., None], points, np.nan).astype(float)
    order = np.argsort(-seen.sum(0), kind="stable")
    filled[:, order[0]] = fill_vectors(filled[:, order[0]])
    for rank, index in enumerate(order[1:], 1):
        nearest = order[np.linalg.norm(rest_points[order[:rank]] - rest_points[index], axis=1).argmin()]
        filled[:, index] = filled[:, nearest] + fill_vectors(filled[:, index] - filled[:, nearest])
    return filled


def count_frames_to_seen(seen: np.ndarray) -> np.ndarray:
    """(T, M) how far each frame is from the nearest in which the point is `seen` (T, M). At most T."""
    frames = np.arange(len(seen))[:, None]
    before = np.maximum.accumulate(np.where(seen, frames, -len(seen)))
    after = np.minimum.accumulate(np.where(seen, frames, 2 * len(seen))[::-1])[::-1]
    return np.minimum(np.minimum(frames - before, after - frames), len(seen))
