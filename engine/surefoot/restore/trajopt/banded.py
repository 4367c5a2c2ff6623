"""Cholesky's method for normal equations that couple each frame with the two after it.

`blocks[t, u, k, v]` couples unknown u of frame t with unknown v of frame t + k. Where k is 0, only v >= u is read. So
to BLAS, which reads by columns, `blocks[t]` is the part of frame t's columns that starts at the diagonal.

LAPACK's own banded solver takes twice as long, since it works on the zeros in the band's corners, and it cannot stop
partway. BLAS and LAPACK are scipy's. They take every argument by its address.
"""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address

from ..compiling import compiled, kernel

_INTEGERS = np.arange(256)
"""Read by address, each is also that character, and that integer of any width."""
_SIGNS = np.array([1.0, -1.0])
_LOWER, _RIGHT, _PLAIN, _TRANSPOSED = b"LRNT"
_DOUBLE = 8


def _link(library: str, name: str, arguments: int) -> Any:
    """By name, since numba cannot cache code that holds an address."""
    add_symbol(f"surefoot_{name}", get_cython_function_address(f"scipy.linalg.cython_{library}", name))
    return types.ExternalFunction(f"surefoot_{name}", types.void(*[types.intp] * arguments))


_potrf = _link("lapack", "dpotrf", 5)
_trsm, _trsv = _link("blas", "dtrsm", 11), _link("blas", "dtrsv", 8)
_syrk, _gemm, _gemv = _link("blas", "dsyrk", 10), _link("blas", "dgemm", 13), _link("blas", "dgemv", 11)


@compiled
def _locate(values: np.ndarray, index: int) -> np.intp:
    """The address of `values[index]`."""
    return np.intp(values.ctypes.data) + index * values.strides[0]


@compiled
def _locate_integer(value: int) -> int:
    return _locate(_INTEGERS, value)


@compiled
def _locate_constants(unknowns: int) -> Any:
    """1.0, -1.0, a block's size, the length of a frame's columns, 1, and the flags "lower", "plain", "transposed"."""
    at = _locate_integer
    lower, plain, transposed = at(np.intp(_LOWER)), at(np.intp(_PLAIN)), at(np.intp(_TRANSPOSED))
    signs = _locate(_SIGNS, np.intp(0))
    return signs, signs + _DOUBLE, at(unknowns), at(3 * unknowns), at(np.intp(1)), lower, plain, transposed


@kernel()
def add_rows(blocks: Any, gradient: Any, slots: Any, frames: Any, residuals: Any, jacobians: Any) -> None:
    """Add J' J and J' r, for the last three arguments as `Residuals` has them. Frame t is `blocks[slots[t]]`.

    A frame's rows must be fewer than `_INTEGERS`.
    """
    _, width, count, unknowns = jacobians.shape
    plus, _, size, height, one, _, plain, transposed = _locate_constants(unknowns)
    rows, side_bytes = _locate_integer(count), jacobians.strides[1]
    for n in range(len(frames)):
        for i in range(width):
            slot, own = slots[frames[n] + i], _locate(jacobians, n) + i * side_bytes
            _gemv(plain, size, rows, plus, own, size, _locate(residuals, n), one, plus, _locate(gradient, slot), one)
            for j in range(width):
                k = slots[frames[n] + j] - slot
                if k >= 0:
                    other, block = own + (j - i) * side_bytes, _locate(blocks, slot) + k * unknowns * _DOUBLE
                    _gemm(plain, transposed, size, size, rows, plus, other, size, own, size, plus, block, height)


@kernel()
def eliminate(blocks: Any, values: Any, start: int, stop: int, status: Any) -> None:
    """Factor the frames from `start` to `stop` in place, and leave the equations that remain for the later ones.

    `values` (T, unknowns) is the right side. It stops with a `status` (1,) above 0 if a block is not positive definite.
    """
    unknowns = blocks.shape[1]
    plus, minus, size, height, one, lower, plain, transposed = _locate_constants(unknowns)
    right, step = _locate_integer(np.intp(_RIGHT)), unknowns * _DOUBLE
    for t in range(start, stop):
        own, value, later = _locate(blocks, t), _locate(values, t), min(len(blocks) - 1 - t, 2)
        _potrf(lower, size, own, height, np.intp(status.ctypes.data))
        if status[0]:
            return
        rows = _locate_integer(later * unknowns)
        _trsm(right, lower, transposed, plain, rows, size, plus, own, height, own + step, height)
        _trsv(lower, plain, plain, size, own, height, value, one)
        _gemv(plain, rows, size, minus, own + step, height, value, one, plus, value + step, one)
        for k in range(1, later + 1):
            _syrk(lower, plain, size, size, minus, own + k * step, height, plus, _locate(blocks, t + k), height)
        if later == 2:
            near, far, between = own + step, own + 2 * step, _locate(blocks, t + 1) + step
            _gemm(plain, transposed, size, size, size, minus, far, height, near, height, plus, between, height)


@kernel()
def substitute_back(blocks: Any, values: Any, start: int, stop: int) -> None:
    """Turn the eliminated `values` from `start` to `stop` into the solution. The later ones must hold it already."""
    unknowns = blocks.shape[1]
    plus, minus, size, height, one, lower, plain, transposed = _locate_constants(unknowns)
    step = unknowns * _DOUBLE
    for t in range(stop - 1, start - 1, -1):
        own, value = _locate(blocks, t), _locate(values, t)
        rows = _locate_integer(min(len(blocks) - 1 - t, 2) * unknowns)
        _gemv(transposed, rows, size, minus, own + step, height, value + step, one, plus, value, one)
        _trsv(lower, transposed, plain, size, own, height, value, one)
