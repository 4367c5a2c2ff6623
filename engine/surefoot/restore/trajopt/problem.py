"""What a shot asks of the optimiser beyond physics on an empty floor.

What the optimiser is asked for.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.motion.metrics import TOUCH_HEIGHT
from ...core.scene.terrain import Terrain
from ..contacts.parts import BALLS, FEET, HEELS, OTHER_PARTS, list_part_points
from ..contacts.plan import ContactPlan
from .linearisation import Linearisation


class Neighbour(NamedTuple):
    """Another person's `points` (T, 42, 3), NaN while they are away, and their radii (42,)."""

    points: np.ndarray
    radii: np.ndarray


@dataclass(frozen=True)
class Constraints:
    """
    excused: (T, 42) points that are so far inside the terrain that they are left there.
    pins: (T, 22, 2) where joints must be along the floor, and NaN where they are free. None if the place is free.
    locked: joints that keep the reference's rotation.
    """

    terrain: Terrain | None = None
    excused: np.ndarray | None = None
    neighbours: tuple[Neighbour, ...] = ()
    pins: np.ndarray | None = None
    locked: tuple[int, ...] = ()

    def __getitem__(self, frames: slice) -> "Constraints":
        return replace(
            self,
            neighbours=tuple(other._replace(points=other.points[frames]) for other in self.neighbours),
            excused=None if self.excused is None else self.excused[frames],
            pins=None if self.pins is None else self.pins[frames],
        )


NO_CONSTRAINTS = Constraints()


SWING_CLEARANCE = 1.4 * TOUCH_HEIGHT


@dataclass(frozen=True)
class Tolerances:
    """The error in each term that costs 1 in a frame: a smaller number holds tighter."""

    turn: float = 0.06  # rad, of a joint from the reference
    turn_acceleration: float = 12.0  # rad/s^2, of that difference
    position: float = 0.025  # m, of a landmark from the reference, about the pelvis
    acceleration: float = 3.0  # m/s^2, of a landmark in the world from the reference's
    travel: float = 0.11  # m/s, of the pelvis from the reference, along the floor
    climb: float = 0.2  # m/s, and upward
    place: float = 0.04  # m, of the pelvis from the reference, along the floor
    height: float = 1.0  # m, and upward
    floor: float = 0.0006  # m, into the floor or above it
    flatness: float = 0.004  # m, of the rest of a planted sole above the floor
    slide: float = 4e-4  # m/s, of the point that a foot stands on
    creep: float = 0.018  # m/s, of its other points
    skid: float = 0.03  # m/s, of other parts
    overlap: float = 0.002  # m, of two limbs
    joint_range: float = 0.01  # rad, past a joint's limit
    clearance: float = SWING_CLEARANCE  # m that a foot which is not planted keeps from the floor
    force: float = 0.013  # body weights that the floor cannot supply


@dataclass(frozen=True)
class Problem:
    reference: Linearisation
    plan: ContactPlan
    tolerances: Tolerances
    constraints: Constraints = NO_CONSTRAINTS

    @cached_property
    def members(self) -> np.ndarray:
        return list_part_points(self.reference.body)

    @cached_property
    def resting(self) -> np.ndarray:
        """(T, 42) the points of the parts that are down."""
        resting = np.zeros(self.reference.heights.shape, bool)
        for part in FEET + OTHER_PARTS:
            resting[:, self.members[part]] |= self.plan.down[:, part, None]
        return resting

    @cached_property
    def flat(self) -> np.ndarray:
        """(T, 42) the heel and ball points of the feet that have both down. Toes keep their own bend."""
        flat = np.zeros_like(self.resting)
        for points, heel, ball in zip(self.reference.body.foot_points, HEELS, BALLS, strict=True):
            flat[:, points[:4]] = self.plan.down[:, [heel, ball]].all(1, keepdims=True)
        return flat
