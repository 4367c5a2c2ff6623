"""One Gauss-Newton step, on two threads.

The residuals are divided at the middle frame. Each half builds its own normal equations and eliminates its frames, from
the clip's end towards the middle. That leaves equations for the two frames that they share. The step is exact.
"""

from collections.abc import Sequence

import numpy as np

from ...core.motion.skeleton import JOINT_COUNT, PARENTS
from ..side_by_side import map_side_by_side
from .banded import add_rows, eliminate, substitute_back
from .linearisation import MOVED_BY, TURNS, UNKNOWN_JOINTS, UNKNOWNS, Linearisation
from .point_sums import add_stiffnesses, gather_stiffnesses
from .residuals import WIDEST_STENCIL, DiagonalResiduals, PointResiduals, Residuals, Terms

_SHARED = WIDEST_STENCIL - 1
_ABOVE = np.array([max(np.flatnonzero(MOVED_BY[joint, :u]), default=-1) for u, joint in enumerate(UNKNOWN_JOINTS)])
_TREE = np.array(PARENTS), UNKNOWN_JOINTS, _ABOVE


class StepSolver:
    """For a window of `frames`, of which the first `locked` stay put. It keeps its memory from step to step."""

    def __init__(self, frames: int, locked: int = 0) -> None:
        middle = max((frames - _SHARED) // 2, locked)
        self._front = _Half(np.arange(middle + _SHARED), slice(0, middle), 1, locked)
        self._back = _Half(np.arange(middle, frames), slice(middle, frames), -1, 0)

    def solve(self, pose: Linearisation, groups: Sequence[Terms]) -> np.ndarray:
        """The change (frames, UNKNOWNS) that minimises the linearised terms. Each of the `groups` gets a thread."""
        front, back = self._front, self._back
        terms = [term for group in map_side_by_side(list, groups) for term in group]
        map_side_by_side(lambda half: half.reduce(pose, terms), (front, back))
        front.join(back)
        map_side_by_side(_Half.substitute_back, (front, back))
        step = np.empty((len(pose.joints), UNKNOWNS))
        step[front.frames], step[back.frames] = -front.values, -back.values
        return step


class _Half:
    """The normal equations of the residuals whose first frame is `owned`, with a *slot* for each of `frames`.

    order: 1 if the slots follow the frames, and -1 if they run backwards.
    values: (slots, UNKNOWNS) the gradient, and in the end the step's opposite.
    """

    def __init__(self, frames: np.ndarray, owned: slice, order: int, locked: int) -> None:
        self.frames, self._owned, self._order, self._locked, count = frames[::order], owned, order, locked, len(frames)
        self._slots = np.zeros(frames.max() + 1, np.int64)
        self._slots[self.frames] = np.arange(count)
        self.blocks, self.values = np.empty((count, UNKNOWNS, WIDEST_STENCIL, UNKNOWNS)), np.empty((count, UNKNOWNS))
        self._sums = {
            about_root: (np.zeros((count, width, JOINT_COUNT, 6, 6)), np.zeros((count, JOINT_COUNT, 6)))
            for about_root, width in ((False, WIDEST_STENCIL), (True, 1))
        }

    def reduce(self, pose: Linearisation, terms: Terms) -> None:
        """Build the equations, and eliminate all but the shared frames."""
        self.blocks[:], self.values[:] = 0, 0
        diagonals = np.zeros((WIDEST_STENCIL, *self.values.shape))
        for term in terms:
            if isinstance(term, DiagonalResiduals):
                self._add_diagonal(term, diagonals)
            elif isinstance(term, PointResiduals):
                self._gather(term, pose.motion.root)
            else:
                self._add_rows(term)
        np.einsum("tuku->ktu", self.blocks)[:] += diagonals
        twists = pose.twists[self.frames]
        for about_root, sums in self._sums.items():
            add_stiffnesses(self.blocks, self.values, *sums, twists, *_TREE, TURNS.start if about_root else 0)
        self.values[: self._locked] = 0
        self._eliminate(self._locked, len(self.frames) - _SHARED)

    def join(self, other: "_Half") -> None:
        """Solve for the shared frames, which the `other` half has in the opposite order."""
        self.blocks[-_SHARED:, :, 0] += other.blocks[-_SHARED:, :, 0][::-1]
        self.blocks[-_SHARED, :, 1] += other.blocks[-_SHARED, :, 1].T
        self.values[-_SHARED:] += other.values[-_SHARED:][::-1]
        shared = len(self.frames) - _SHARED, len(self.frames)
        self._eliminate(*shared)
        substitute_back(self.blocks, self.values, *shared)
        other.values[-_SHARED:] = self.values[-_SHARED:][::-1]

    def substitute_back(self) -> None:
        substitute_back(self.blocks, self.values, self._locked, len(self.frames) - _SHARED)

    def _eliminate(self, start: int, stop: int) -> None:
        eliminate(self.blocks, self.values, start, stop, status := np.zeros(1, np.int64))
        if status[0]:
            raise np.linalg.LinAlgError("The optimiser's normal equations are not positive definite.")

    def _add_diagonal(self, term: DiagonalResiduals, diagonals: np.ndarray) -> None:
        pull = (term.weights * term.residuals)[self._owned][:: self._order]
        squares = term.weights[self._owned][:: self._order] ** 2 if term.weights.ndim == 2 else term.weights**2
        stencil = term.stencil[:: self._order]
        for i, first in enumerate(stencil):
            self.values[i : i + len(pull)] += first * pull
            for k, second in enumerate(stencil[i:]):
                diagonals[k, i : i + len(pull)] += first * second * squares

    def _gather(self, term: PointResiduals, root: np.ndarray) -> None:
        own, later = self._owned, slice(self._owned.start, self._owned.stop + _SHARED)
        weights = np.broadcast_to(term.weights, term.errors.shape)[own].copy()
        directions = term.directions[own] if term.directions.ndim == 4 else term.directions[None, None]
        arrays = (
            term.places[later] - root[later, None],
            term.errors[own],
            weights,
            directions,
            term.stencil,
            np.empty((WIDEST_STENCIL, 6)),
        )
        gather_stiffnesses(
            *self._sums[term.about_root], self._slots[later], term.carriers, *map(np.ascontiguousarray, arrays)
        )

    def _add_rows(self, term: Residuals) -> None:
        own = slice(*np.searchsorted(term.frames, [self._owned.start, self._owned.stop]))
        rows = (np.ascontiguousarray(values[own], float) for values in (term.residuals, term.jacobians))
        add_rows(self.blocks, self.values, self._slots, term.frames[own].astype(np.int64), *rows)
