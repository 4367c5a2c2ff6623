"""Batched 4 x 4 transforms whose scale is the same along every axis."""

import numpy as np

from ..core.motion.rotations import rotate


def rotation_of(matrices: np.ndarray) -> np.ndarray:
    """(..., 3, 3) without the scale."""
    linear = matrices[..., :3, :3]
    return linear / np.linalg.norm(linear, axis=-2, keepdims=True)


def transform(matrices: np.ndarray, points: np.ndarray) -> np.ndarray:
    return rotate(matrices[..., :3, :3], points) + matrices[..., :3, 3]
