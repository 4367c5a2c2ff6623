"""The scene as the simulator takes it. `tracking/scene/` builds one for a trajectory."""

from dataclasses import dataclass

import numpy as np

from ....core.scene.mjcf import BARE_FLOOR, WorldModel
from ....core.scene.terrain import FLOOR_FRICTION
from ..controller.layout import SCENE_FRAME


@dataclass(frozen=True)
class SimulatedScene:
    """
    frames: a `SCENE_FRAME` for each frame. None on a bare floor on which nothing slides.
    offsets: (T, 42) with the frames' normals, the plane of each point's surface: normal . x = offset.
    """

    world: WorldModel = BARE_FLOOR
    frames: np.ndarray | None = None
    offsets: np.ndarray | float = 0.0

    @property
    def is_open(self) -> bool:
        """Whether nothing stands on the floor, so that a body may be anywhere on it."""
        return not (self.world.solids or self.world.props)

    def measure_levels(self, points: np.ndarray, radii: np.ndarray) -> np.ndarray | float:
        """(T, 42) for each of `points` (T, 42, 3), the height of a floor that would be as near as its surface is."""
        if self.frames is None:
            return 0.0
        levels = self.offsets + self.frames["hover"] + points[..., 2] - (self.frames["normals"] * points).sum(2)
        return np.where(self.frames["held"], points[..., 2] - radii, levels)


EMPTY_SCENE = SimulatedScene()


def make_floor_frames(count: int) -> np.ndarray:
    frames = np.zeros(count, SCENE_FRAME)
    frames["normals"][..., 2], frames["willingness"], frames["friction"] = 1, 1, FLOOR_FRICTION
    return frames
