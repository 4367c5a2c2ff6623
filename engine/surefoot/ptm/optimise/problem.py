"""What the optimiser is asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..contacts.parts import BALLS, FEET, HEELS, OTHER_PARTS, part_points
from ..contacts.plan import ContactPlan
from .pose import Pose


@dataclass(frozen=True)
class Tolerances:
    """The error in each term that costs 1 in a frame: a smaller number holds tighter."""

    turn: float = 0.06  # rad, of a joint from the reference
    turn_acceleration: float = 12.0  # rad/s^2, of that difference
    position: float = 0.03  # m, of a landmark from the reference, about the pelvis
    acceleration: float = 2.0  # m/s^2, of a landmark in the world from the reference's
    travel: float = 0.1  # m/s, of the pelvis from the reference, along the floor
    climb: float = 0.3  # m/s, and upward
    place: float = 10.0  # m, of the pelvis from the reference
    floor: float = 0.0006  # m, into the floor or above it
    flatness: float = 0.008  # m, of the rest of a planted sole above the floor
    slide: float = 0.002  # m/s, of the point that a foot stands on
    creep: float = 0.02  # m/s, of its other points, and of other parts
    overlap: float = 0.002  # m, of two limbs
    joint_range: float = 0.01  # rad, past a joint's limit
    force: float = 0.02  # body weights that the floor cannot supply


@dataclass(frozen=True)
class Problem:
    reference: Pose
    plan: ContactPlan
    tolerances: Tolerances

    @cached_property
    def members(self) -> np.ndarray:
        return part_points(self.reference.body)

    @cached_property
    def resting(self) -> np.ndarray:
        """(T, 42) the points of the parts that are down."""
        return self._points_down(FEET + OTHER_PARTS)

    @cached_property
    def flat(self) -> np.ndarray:
        """(T, 42) the points of the heels and balls that are down."""
        return self._points_down(HEELS + BALLS)

    def _points_down(self, parts: tuple[int, ...]) -> np.ndarray:
        points = np.zeros(self.reference.heights.shape, bool)
        for part in parts:
            points[:, self.members[part]] |= self.plan.down[:, part, None]
        return points
