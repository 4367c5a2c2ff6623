"""What the optimiser is given: a reference to stay near, a contact plan, tolerances and the scene's constraints."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.scene.terrain import Terrain
from ..contacts.parts import BALLS, HEELS, list_part_points
from ..contacts.plan import ContactPlan
from ..contacts.supports.bearing import mark_points
from ..props import Prop
from .goals import Goals
from .linearisation import Linearisation
from .settings import TRAJOPT_SETTINGS, Tolerances, TrajoptSettings


class Neighbour(NamedTuple):
    """Another person's `points` (T, 42, 3), NaN while they are away, and their radii (42,)."""

    points: np.ndarray
    radii: np.ndarray


@dataclass(frozen=True)
class Constraints:
    """What the scene asks of the optimiser, beyond physics on an empty floor.

    excused: (T, 42) points that are so far inside the terrain that they are left there.
    pins: (T, 22, 2) the x and y at which joints must be, and NaN where they are free. None if the place is free.
    locked: joints that keep the reference's rotation.
    trusts_pose: the reference has no errors, so its slow pivots and its joints that are past their range are meant.
    goals: the animator's held poses, and pinned hands and feet.
    """

    terrain: Terrain | None = None
    excused: np.ndarray | None = None
    neighbours: tuple[Neighbour, ...] = ()
    pins: np.ndarray | None = None
    locked: tuple[int, ...] = ()
    trusts_pose: bool = False
    goals: Goals | None = None
    moving_props: tuple[Prop, ...] = ()

    def __getitem__(self, frames: slice) -> "Constraints":
        return replace(
            self,
            neighbours=tuple(other._replace(points=other.points[frames]) for other in self.neighbours),
            excused=None if self.excused is None else self.excused[frames],
            pins=None if self.pins is None else self.pins[frames],
            goals=self.goals and self.goals[frames],
            moving_props=tuple(prop[frames] for prop in self.moving_props),
        )


NO_CONSTRAINTS = Constraints()


@dataclass(frozen=True)
class Problem:
    """One step's problem, over one window of frames."""

    reference: Linearisation
    plan: ContactPlan
    tolerances: Tolerances
    constraints: Constraints = NO_CONSTRAINTS
    settings: TrajoptSettings = TRAJOPT_SETTINGS

    @cached_property
    def part_points(self) -> np.ndarray:
        """(parts, 6) the indices of each contact part's points."""
        return list_part_points(self.reference.body)

    @cached_property
    def resting(self) -> np.ndarray:
        """(T, 42) the points of the parts that are down."""
        return mark_points(self.reference.body, self.plan.down)

    @cached_property
    def flat(self) -> np.ndarray:
        """(T, 42) the heel and ball points of the feet that have both down. Toes keep their own bend."""
        flat = np.zeros_like(self.resting)
        for points, heel, ball in zip(self.reference.body.foot_points, HEELS, BALLS, strict=True):
            flat[:, points[:4]] = self.plan.down[:, [heel, ball]].all(1, keepdims=True)
        return flat
