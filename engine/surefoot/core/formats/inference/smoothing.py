"""Gaussian smoothing in time. Blender has no scipy."""

import numpy as np


def smooth_gaussian(values: np.ndarray, sigma: float) -> np.ndarray:
    """Smooth along the first axis, with a standard deviation of `sigma` frames. The end values are held."""
    radius = max(1, round(3 * sigma))
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    padded = np.pad(values, [(radius, radius)] + [(0, 0)] * (values.ndim - 1), mode="edge")
    return sum(weight * padded[start : start + len(values)] for start, weight in enumerate(weights)) / weights.sum()
