"""Fits a cubic Hermite spline with few knots to many samples. Each knot is a sample, and becomes a key."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.rigs.incremental import Incremental


@dataclass(frozen=True)
class ThinningSettings:
    pruning_passes: int = 6
    """How often knots are tried for removal, alternating between the odd and the even ones."""
    slope_passes: int = 4
    """Gauss-Seidel sweeps that solve for the slopes."""
    slope_regularisation: float = 0.05
    """Frames squared. It pulls each slope toward the samples' own, so that close knots do not overshoot."""
    refined_share: float = 0.75
    """On a frame that exceeds the tolerance, a property gets a key if its error is over this share of the worst."""
    shared_slack: float = 2.5
    """A fit to the whole body adds up the errors of limbs that do not affect each other. It starts this much looser."""


class HermiteFit:
    """A fit to `values` (T, C), T > 1, whose columns share their knots. `weight` converts their units to metres.

    It is one number, or one for each column. The samples `kept` are always knots.
    slopes: (knots, C) change per frame.
    errors: (T,) metres between the samples and the spline.
    """

    def __init__(
        self, values: np.ndarray, weight: float | np.ndarray, tuning: ThinningSettings, kept: Sequence[int] = ()
    ) -> None:
        self._tuning, self._kept = tuning, np.unique([0, *kept, len(values) - 1])
        self.values, self._weight, self._gradient = values, weight, np.gradient(values, axis=0)
        self._set_knots(self._kept)

    def thin(self, allowed: float) -> Incremental[None]:
        """Finds few knots that keep every error within `allowed` metres."""
        yield from self.refine(allowed)
        for turn in range(self._tuning.pruning_passes):
            yield
            self._prune(1 + turn % 2, allowed)
        yield from self.refine(allowed)

    def refine(self, allowed: float | np.ndarray) -> Incremental[None]:
        """Adds knots until no error is over `allowed`, which is in metres, for all samples or for each."""
        while (excess := self.errors - allowed).max() > 0:
            yield
            starts, ends = self.knots[:-1], self.knots[1:]
            segment = np.searchsorted(starts, np.arange(len(excess)), "right")
            worst = np.lexsort((-excess, segment))[starts]
            margin = (ends - starts) // 4  # a split near the middle bounds the number of rounds
            self._set_knots(np.union1d(self.knots, np.clip(worst, starts + margin, ends - margin)[excess[worst] > 0]))

    def _prune(self, first: int, allowed: float) -> None:
        """Tries to remove every second knot at once. Two neighbouring knots cannot be tested together."""
        tried = np.arange(first, len(self.knots) - 1, 2)
        tried = tried[~np.isin(self.knots[tried], self._kept)]
        others = np.delete(self.knots, tried)
        worst = np.maximum.reduceat(self._solve_slopes(others)[1], others[:-1])
        self._set_knots(np.delete(self.knots, tried[worst[np.searchsorted(others, self.knots[tried]) - 1] <= allowed]))

    def _set_knots(self, knots: np.ndarray) -> None:
        self.knots, (self.slopes, self.errors) = knots, self._solve_slopes(knots)

    def _solve_slopes(self, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The slopes of least squared error, by Gauss-Seidel on their tridiagonal equations, and the errors."""
        rows = np.arange(len(self.values))
        segment = np.minimum(np.searchsorted(knots, rows, "right"), len(knots) - 1) - 1
        start, end = knots[segment], knots[segment + 1]
        length = (end - start)[:, None]
        share = (rows - start)[:, None] / length
        eased = self.values[start] + share**2 * (3 - 2 * share) * (self.values[end] - self.values[start])
        bow, leaving, arriving = self.values - eased, length * share * (1 - share) ** 2, length * share**2 * (share - 1)

        def sum_segments(terms: np.ndarray, padding: tuple[int, int]) -> np.ndarray:
            return np.pad(np.add.reduceat(terms, knots[:-1]), (padding, (0, 0)))

        diagonal = (
            sum_segments(leaving**2, (0, 1)) + sum_segments(arriving**2, (1, 0)) + self._tuning.slope_regularisation
        )
        coupling, slopes = sum_segments(leaving * arriving, (1, 1)), self._gradient[knots]
        wanted = (
            sum_segments(leaving * bow, (0, 1))
            + sum_segments(arriving * bow, (1, 0))
            + self._tuning.slope_regularisation * slopes
        )
        for parity in (0, 1) * self._tuning.slope_passes:
            others = coupling[:-1] * np.roll(slopes, 1, 0) + coupling[1:] * np.roll(slopes, -1, 0)
            slopes[parity::2] = ((wanted - others) / diagonal)[parity::2]
        errors = np.linalg.norm(
            self._weight * (leaving * slopes[segment] + arriving * slopes[segment + 1] - bow), axis=1
        )
        errors[knots] = 0
        return slopes, errors
