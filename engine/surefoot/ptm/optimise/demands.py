"""What a shot asks of the optimiser beyond physics on an empty floor."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.terrain import Terrain


class Neighbour(NamedTuple):
    """Another person's `points` (T, 42, 3), NaN while they are away, and their radii (42,)."""

    points: np.ndarray
    radii: np.ndarray


@dataclass(frozen=True)
class Demands:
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

    def __getitem__(self, frames: slice) -> "Demands":
        return replace(
            self,
            neighbours=tuple(other._replace(points=other.points[frames]) for other in self.neighbours),
            excused=None if self.excused is None else self.excused[frames],
            pins=None if self.pins is None else self.pins[frames],
        )


NO_DEMANDS = Demands()
