"""Small linear algebra routines. They are plain loops, because numba compiles those much faster than numpy calls."""

from typing import Any

import numpy as np
from numba import njit

from .layout import DOFS

compiled = njit(fastmath=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""Compiles a function that only other compiled functions can call."""


@compiled
def dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@compiled
def cross(a: Any, b: Any) -> tuple[float, float, float]:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def read_vector(values: np.ndarray, at: int) -> tuple[float, float, float]:
    return values[at], values[at + 1], values[at + 2]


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
def solve_in_place(matrix: np.ndarray, values: np.ndarray, size: int) -> None:
    """Solve by Cholesky, reading the lower triangle of the first `size` rows. Both arrays are overwritten."""
    for i in range(size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = rest * matrix[j, j] if j < i else 1 / np.sqrt(max(rest, 1e-14))
        for k in range(i):
            values[i] -= matrix[i, k] * values[k]
        values[i] *= matrix[i, i]
    for i in range(size - 1, -1, -1):
        values[i] *= matrix[i, i]
        for k in range(i):
            values[k] -= matrix[i, k] * values[i]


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
