"""Where a standard clip's space lies in the world."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.contacts import Support
from ..core.drop.scene import Collider
from ..core.terrain import Terrain, world_vertices


class Placement(NamedTuple):
    """Points are scaled by `size`, turned about the vertical by `turn` (3, 3), and moved by `offset` (3,)."""

    turn: np.ndarray
    offset: np.ndarray
    size: float

    def to_world(self, points: np.ndarray) -> np.ndarray:
        return self.size * points @ self.turn.T + self.offset

    def to_standard(self, points: np.ndarray) -> np.ndarray:
        return (points - self.offset) @ self.turn / self.size

    def support_in_world(self, support: Support) -> Support:
        return replace(
            support,
            centre=tuple(self.to_world(np.array(support.centre))),
            size=tuple(self.size * np.array(support.size)),
            yaw=support.yaw + float(np.arctan2(self.turn[1, 0], self.turn[0, 0])),
        )

    def standard_terrain(self, terrain: Terrain) -> Terrain:
        colliders = [Collider(self.to_standard(world_vertices(each)), each.triangles) for each in terrain.colliders]
        return Terrain(colliders, 0.0, [self.to_standard(point) for point in terrain.occupied])
