"""The three forms in which a term gives its residuals. Each residual involves at most three frames in a row."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

WIDEST_STENCIL = 3
VELOCITY, ACCELERATION = (-1.0, 1.0), (1.0, -2.0, 1.0)


class DiagonalResiduals(NamedTuple):
    """A residual for each unknown: `weights` times the `stencil` applied over time to `errors` (T, unknowns)."""

    errors: np.ndarray
    weights: np.ndarray
    stencil: tuple[float, ...] = (1.0,)

    @property
    def residuals(self) -> np.ndarray:
        return self.weights * apply_stencil(self.stencil, self.errors)


class PointResiduals(NamedTuple):
    """`weights` times `errors` (N, P, A), which change as the `stencil` over time of where some points are.

    The solver needs no Jacobian for these, and a weight of zero costs it nothing.

    carriers, places: the joint (P,) that each point is fixed to, and where it is (T, P, 3).
    directions: (A, 3) or (N, P, A, 3), along which the errors are measured.
    about_root: the errors are relative to the root, so its shift does not change them. Only without a stencil.
    """

    carriers: np.ndarray
    places: np.ndarray
    errors: np.ndarray
    weights: np.ndarray | float
    directions: np.ndarray = np.eye(3)
    stencil: tuple[float, ...] = (1.0,)
    about_root: bool = False

    @property
    def residuals(self) -> np.ndarray:
        return self.weights * self.errors


class Residuals(NamedTuple):
    """Any `residuals` (N, R), already weighted, in the order of their `frames` (N,).

    `jacobians[n, i]` (R, unknowns) is their change with the frame `frames[n]` + i.
    """

    frames: np.ndarray
    residuals: np.ndarray
    jacobians: np.ndarray


Terms = Iterable[DiagonalResiduals | PointResiduals | Residuals]


def apply_stencil(stencil: tuple[float, ...], values: np.ndarray) -> np.ndarray:
    count = len(values) - len(stencil) + 1
    total = stencil[0] * values[:count]
    for i, factor in enumerate(stencil[1:], 1):
        total += factor * values[i : i + count]
    return total


def sum_cost(terms: Terms) -> float:
    return float(sum((term.residuals**2).sum() for term in terms))
