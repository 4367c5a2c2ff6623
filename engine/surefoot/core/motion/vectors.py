"""Lengths and products of vectors (..., N). On the few of one pose, each is several times quicker than numpy's own."""

import numpy as np

FEW_NUMBERS = 200
"""Up to this size of array, a numpy call costs more than its arithmetic, so the form with the fewest calls wins."""
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def norm(vectors: np.ndarray) -> np.ndarray:
    """(..., 1) lengths that are never quite zero, so that they can be divided by."""
    if vectors.size <= FEW_NUMBERS:
        return np.hypot.reduce(vectors, -1, keepdims=True, initial=1e-9)
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors)[..., None] + 1e-18)


def normalise(vectors: np.ndarray) -> np.ndarray:
    """A zero vector stays zero."""
    return vectors / norm(vectors)


def clamp_norm(vectors: np.ndarray, longest: np.ndarray | float) -> np.ndarray:
    return vectors * np.minimum(1.0, longest / norm(vectors))
