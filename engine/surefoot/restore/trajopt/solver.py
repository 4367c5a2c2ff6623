"""One Gauss-Newton step for residuals that each involve at most three frames in a row."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.linalg import solveh_banded

from ...core.motion.rotations import transpose

WIDEST_STENCIL = 3
VELOCITY, ACCELERATION = (-1.0, 1.0), (1.0, -2.0, 1.0)


class Residuals(NamedTuple):
    """`residuals` (N, R), already weighted; `jacobians[i]` (N, R, unknowns) is their change with frame n + i."""

    residuals: np.ndarray
    jacobians: tuple[np.ndarray, ...]


class DiagonalResiduals(NamedTuple):
    """A residual for each unknown: `weights` times the `stencil` applied over time to `errors` (T, unknowns)."""

    errors: np.ndarray
    weights: np.ndarray
    stencil: tuple[float, ...] = (1.0,)


Terms = Iterable[Residuals | DiagonalResiduals]


def apply_stencil(stencil: tuple[float, ...], values: np.ndarray) -> np.ndarray:
    count = len(values) - len(stencil) + 1
    return np.sum([factor * values[i : i + count] for i, factor in enumerate(stencil)], axis=0)


def sum_cost(terms: Terms) -> float:
    residuals = (
        term.residuals if isinstance(term, Residuals) else term.weights * apply_stencil(term.stencil, term.errors)
        for term in terms
    )
    return float(sum((values**2).sum() for values in residuals))


def solve_gauss_newton_step(groups: Sequence[Terms], frames: int, unknowns: int, locked: int) -> np.ndarray:
    """The change (frames, unknowns) that minimises the linearised terms. The first `locked` frames stay put.

    Each of the `groups` is evaluated on a thread of its own.
    """
    with ThreadPoolExecutor(len(groups)) as pool:
        (blocks, gradient), *others = pool.map(
            partial(_build_normal_equations, frames=frames, unknowns=unknowns), groups
        )
    for other_blocks, other_gradient in others:
        blocks += other_blocks
        gradient += other_gradient
    step = np.zeros_like(gradient)
    step[locked:] = -_solve_banded(blocks[:, locked:], gradient[locked:])
    return step


def _build_normal_equations(terms: Terms, frames: int, unknowns: int) -> tuple[np.ndarray, np.ndarray]:
    blocks = np.zeros((WIDEST_STENCIL, frames, unknowns, unknowns))  # [k, t] couples frame t with frame t + k
    diagonals = np.einsum("ktii->kti", blocks)
    gradient = np.zeros((frames, unknowns))
    by_width: dict[int, list[Residuals]] = {}
    for term in terms:
        if isinstance(term, Residuals):
            by_width.setdefault(len(term.jacobians), []).append(term)
            continue
        count, squares = frames - len(term.stencil) + 1, term.weights**2
        pull = squares * apply_stencil(term.stencil, term.errors)
        for i, first in enumerate(term.stencil):
            gradient[i : i + count] += first * pull
            for k, second in enumerate(term.stencil[i:]):
                diagonals[k, i : i + count] += first * second * squares

    for width, group in by_width.items():
        count = frames - width + 1
        residuals = np.concatenate([rows.residuals for rows in group], axis=1)
        jacobians = [np.concatenate([rows.jacobians[i] for rows in group], axis=1) for i in range(width)]
        for i, jacobian in enumerate(jacobians):
            gradient[i : i + count] += (residuals[:, None] @ jacobian)[:, 0]
            for k, later in enumerate(jacobians[i:]):
                blocks[k, i : i + count] += transpose(jacobian) @ later
    return blocks, gradient


def _solve_banded(blocks: np.ndarray, right_side: np.ndarray) -> np.ndarray:
    width, frames, unknowns, _ = blocks.shape
    rows = np.zeros((frames, unknowns, width + 1, unknowns))
    rows[:, :, :width] = blocks.transpose(1, 2, 0, 3)
    # LAPACK wants each row of the matrix to start at its diagonal entry.
    frame_stride, row_stride, _, entry = rows.strides
    band = as_strided(rows, (frames, unknowns, width * unknowns), (frame_stride, row_stride + entry, entry))
    band = band.reshape(frames * unknowns, -1).T
    solution = solveh_banded(band, right_side.ravel(), overwrite_ab=True, lower=True, check_finite=False)
    return solution.reshape(right_side.shape)
