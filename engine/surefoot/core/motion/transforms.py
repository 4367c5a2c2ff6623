"""Batched 4 x 4 transforms, and the rotations that aim bones."""

import numpy as np

from .rotations import quaternion_to_matrix, rotate


def normalise(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def extract_rotation(matrices: np.ndarray) -> np.ndarray:
    """(..., 3, 3) without the scale."""
    linear = matrices[..., :3, :3]
    return linear / np.linalg.norm(linear, axis=-2, keepdims=True)


def transform_points(matrices: np.ndarray, points: np.ndarray) -> np.ndarray:
    return rotate(matrices[..., :3, :3], points) + matrices[..., :3, 3]


def make_transforms(rotations: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """(..., 4, 4) from `positions` (..., 3), and rotations that broadcast to them."""
    matrices = np.zeros((*positions.shape[:-1], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = rotations, positions, 1
    return matrices


def compute_swing(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(..., 3, 3) the least rotation from one direction to another; none if either has no length."""
    starts, ends = normalise(starts), normalise(ends)
    cosines = (starts * ends).sum(-1, keepdims=True)
    return quaternion_to_matrix(np.concatenate([1 + 1e-12 + cosines, np.cross(starts, ends)], axis=-1))
