"""The controller's linear algebra: quaternions, and matrices with the sparsity of the body's tree."""

from typing import Any

import numpy as np

from ...compiling import compiled
from .layout import DOFS


@compiled
def subtract_quaternions(first: np.ndarray, second: np.ndarray, at: int) -> tuple[float, float, float, float]:
    """2 conj(p) q as x, y, z, w, for the quaternions p and q that start at index `at` of `first` and `second`.

    If q is near p, the vector part is the rotation vector from p to q. If q is dp/dt, it is the angular velocity.
    """
    w, x, y, z = 2 * first[at], -2 * first[at + 1], -2 * first[at + 2], -2 * first[at + 3]
    d, a, b, c = second[at], second[at + 1], second[at + 2], second[at + 3]
    scalar = w * d - x * a - y * b - z * c
    return w * a + x * d + y * c - z * b, w * b - x * c + y * d + z * a, w * c + x * b - y * a + z * d, scalar


@compiled
def factor_in_place(tree: Any, matrix: np.ndarray) -> None:
    """Factor as L' D L, storing L below the diagonal and 1 / sqrt(D) on it.

    The matrix couples each DOF only with its ancestors, as an inertia matrix does, so the factor has no fill-in.
    """
    for i in range(DOFS - 1, -1, -1):
        inverse = 1 / matrix[i, tree.depth[i]]
        for k in range(tree.depth[i] - 1, -1, -1):
            ancestor, ratio = tree.chain[i, k], matrix[i, k] * inverse
            for above in range(k + 1):
                matrix[ancestor, above] -= ratio * matrix[i, above]
            matrix[i, k] = ratio
        matrix[i, tree.depth[i]] = np.sqrt(inverse)


@compiled
def whiten(tree: Any, factor: np.ndarray, row: np.ndarray) -> None:
    """Multiply `row` by the inverse of U = sqrt(D) L, into the coordinates in which the factored matrix is I."""
    for i in range(DOFS - 1, -1, -1):
        value = row[i]
        if value != 0:
            for k in range(tree.depth[i]):
                row[tree.chain[i, k]] -= factor[i, k] * value
            row[i] = value * factor[i, tree.depth[i]]


@compiled
def unwhiten(tree: Any, factor: np.ndarray, values: np.ndarray) -> None:
    """Multiply the column `values` by the inverse of U, from whitened coordinates back to DOFs."""
    for i in range(DOFS):
        value = values[i] * factor[i, tree.depth[i]]
        for k in range(tree.depth[i]):
            value -= factor[i, k] * values[tree.chain[i, k]]
        values[i] = value
