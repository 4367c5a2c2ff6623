"""Smoothing in time, without scipy."""

import numpy as np


def smooth_gaussian(values: np.ndarray, frames: float) -> np.ndarray:
    """Along the first axis, by a Gaussian whose spread is `frames`. The end values are held."""
    reach = max(1, round(3 * frames))
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / frames) ** 2)
    padded = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), mode="edge")
    return sum(weight * padded[start : start + len(values)] for start, weight in enumerate(weights)) / weights.sum()
