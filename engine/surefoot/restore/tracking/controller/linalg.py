"""Small pieces of linear algebra, written as the loops that compile fastest."""

from typing import Any

import numpy as np
from numba import njit

from .layout import DOFS

compiled = njit(fastmath=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For functions that only the controller calls."""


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
def three(values: np.ndarray, at: int) -> tuple[float, float, float]:
    return values[at], values[at + 1], values[at + 2]


@compiled
def turn_between(first: np.ndarray, second: np.ndarray, at: int) -> tuple[float, float, float, float]:
    """Twice the quaternion at `at` in `first`, inverted, times that in `second`, as x, y, z, w."""
    w, x, y, z = 2 * first[at], -2 * first[at + 1], -2 * first[at + 2], -2 * first[at + 3]
    d, a, b, c = second[at], second[at + 1], second[at + 2], second[at + 3]
    scalar = w * d - x * a - y * b - z * c
    return w * a + x * d + y * c - z * b, w * b - x * c + y * d + z * a, w * c + x * b - y * a + z * d, scalar


@compiled
def solve_in_place(matrix: np.ndarray, values: np.ndarray, size: int) -> None:
    """By Cholesky, on the lower triangle of the first `size` rows."""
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
def factor_in_place(tree: Any, metric: np.ndarray) -> None:
    """A matrix that couples only joints of one chain becomes L'DL with no fill. Its diagonal becomes 1 / sqrt(D)."""
    for i in range(DOFS - 1, -1, -1):
        inverse = 1 / metric[i, tree.depth[i]]
        for k in range(tree.depth[i] - 1, -1, -1):
            ancestor, share = tree.chain[i, k], metric[i, k] * inverse
            for above in range(k + 1):
                metric[ancestor, above] -= share * metric[i, above]
            metric[i, k] = share
        metric[i, tree.depth[i]] = np.sqrt(inverse)


@compiled
def whiten(tree: Any, factor: np.ndarray, row: np.ndarray) -> None:
    """Into the coordinates in which the factored matrix is the identity."""
    for i in range(DOFS - 1, -1, -1):
        value = row[i]
        if value != 0:
            for k in range(tree.depth[i]):
                row[tree.chain[i, k]] -= factor[i, k] * value
            row[i] = value * factor[i, tree.depth[i]]


@compiled
def unwhiten(tree: Any, factor: np.ndarray, values: np.ndarray) -> None:
    for i in range(DOFS):
        value = values[i] * factor[i, tree.depth[i]]
        for k in range(tree.depth[i]):
            value -= factor[i, k] * values[tree.chain[i, k]]
        values[i] = value
