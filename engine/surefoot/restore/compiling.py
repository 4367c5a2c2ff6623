"""How Restore's inner loops are compiled by numba, and the small routines that they share.

Compiled code is written as plain loops, because numba compiles those much faster than numpy calls.
"""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
"""Without numba's runtime no array can be allocated. In return no references are counted, which is slow to compile."""

compiled = njit(fastmath=True, no_cpython_wrapper=True, **_OPTIONS)
"""Compiles a function that only other compiled functions can call."""


def kernel(sources: Iterable[Path] = (), fastmath: bool = True) -> Callable[[Any], Any]:
    """Compiles a function that Python calls. It lets other threads run, and is cached on disk.

    numba's cache notices changes to the function's own file only. So it is named after a digest of this file and of
    the `sources` whose functions and constants it uses. With `fastmath` it cannot test for NaN.
    """
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sorted([Path(__file__), *sources])))).hexdigest()

    def compile_lazily(function: Any) -> Any:
        function.__qualname__ += f"_{digest[:8]}"
        dispatcher = njit(nogil=True, fastmath=fastmath, **_OPTIONS)(function)
        with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
            dispatcher.enable_caching()
        return dispatcher

    return compile_lazily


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
