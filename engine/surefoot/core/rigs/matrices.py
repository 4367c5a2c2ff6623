"""Batched 4 x 4 transforms, and the rotations that aim bones."""

import numpy as np

from ..motion.rotations import quaternion_to_matrix, rotate


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def rotation_of(matrices: np.ndarray) -> np.ndarray:
    """(..., 3, 3) without the scale."""
    linear = matrices[..., :3, :3]
    return linear / np.linalg.norm(linear, axis=-2, keepdims=True)


def transform(matrices: np.ndarray, points: np.ndarray) -> np.ndarray:
    return rotate(matrices[..., :3, :3], points) + matrices[..., :3, 3]


def matrices_of(rotations: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """(..., 4, 4) from `positions` (..., 3), and rotations that broadcast to them."""
    matrices = np.zeros((*positions.shape[:-1], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = rotations, positions, 1
    return matrices


def swing(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(..., 3, 3) the least rotation from one direction to another; none if either has no length."""
    starts, ends = unit(starts), unit(ends)
    cosines = (starts * ends).sum(-1, keepdims=True)
    return quaternion_to_matrix(np.concatenate([1 + 1e-12 + cosines, np.cross(starts, ends)], axis=-1))
