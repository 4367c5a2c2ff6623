"""Batched 4 x 4 transforms, unit vectors, and the rotations that aim bones."""

import numpy as np

from .rotations import quaternion_to_matrix, rotate


def normalise(vectors: np.ndarray) -> np.ndarray:
    """Scale `vectors` (..., N) to unit length. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def extract_rotation(transforms: np.ndarray) -> np.ndarray:
    """(..., 3, 3) the rotation of `transforms` (..., 4, 4), with their scale divided out."""
    linear = transforms[..., :3, :3]
    return linear / np.linalg.norm(linear, axis=-2, keepdims=True)


def transform_points(transforms: np.ndarray, points: np.ndarray) -> np.ndarray:
    return rotate(transforms[..., :3, :3], points) + transforms[..., :3, 3]


def make_transforms(rotations: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """(..., 4, 4) from `positions` (..., 3), and `rotations` that broadcast to (..., 3, 3)."""
    transforms = np.zeros((*positions.shape[:-1], 4, 4))
    transforms[..., :3, :3], transforms[..., :3, 3], transforms[..., 3, 3] = rotations, positions, 1
    return transforms


def compute_swing(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(..., 3, 3) the smallest rotation from one direction to another. It is the identity if either vector is zero."""
    starts, ends = normalise(starts), normalise(ends)
    cosines = (starts * ends).sum(-1, keepdims=True)
    return quaternion_to_matrix(np.concatenate([1 + 1e-12 + cosines, np.cross(starts, ends)], axis=-1))
