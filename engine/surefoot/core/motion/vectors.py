"""Lengths and products of vectors (..., N). They are quick on a few vectors, and on one, which is taken as floats."""

import math

import numpy as np

FEW_NUMBERS = 200
"""Up to this size of array, a numpy call costs more than its arithmetic, so the form with the fewest calls wins."""
_SHORTEST = 1e-9
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    if a.ndim == b.ndim == 1:
        (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
        return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def norm(vectors: np.ndarray) -> np.ndarray:
    """(..., 1) lengths that are never quite zero, so that they can be divided by."""
    if vectors.size <= FEW_NUMBERS:
        return np.hypot.reduce(vectors, -1, keepdims=True, initial=_SHORTEST)
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors)[..., None] + _SHORTEST**2)


def normalise(vectors: np.ndarray) -> np.ndarray:
    """A zero vector stays zero."""
    return vectors / (math.hypot(*vectors.tolist(), _SHORTEST) if vectors.ndim == 1 else norm(vectors))


def clamp_norm(vectors: np.ndarray, longest: np.ndarray | float) -> np.ndarray:
    if vectors.ndim == 1 and isinstance(longest, float):
        return vectors * min(1.0, longest / math.hypot(*vectors.tolist(), _SHORTEST))
    return vectors * np.minimum(1.0, longest / norm(vectors))
