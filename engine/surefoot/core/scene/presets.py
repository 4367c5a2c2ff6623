"""Ready-made pushes, for the panel and for scene files. Their forces suit a character of 70 kg."""

from typing import Any, NamedTuple

import numpy as np

from ..motion.rotations import yaw_matrix
from .anatomy import ADULT_MASS
from .description import GREATEST_FORCE


class PushPreset(NamedTuple):
    description: str
    joint: str
    newtons: float
    seconds: float
    way: tuple[float, float, float] = (-1, 0, 0)  # ahead, left and up, as the character faces
    collapse_seconds: float | None = None
    down_seconds: float = 0.0
    trips: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        """The fields of its `Push`, besides the frame and the force."""
        return {name: getattr(self, name) for name in ("joint", "seconds", "collapse_seconds", "down_seconds", "trips")}

    def compute_force(self, pelvis: np.ndarray, mass: float) -> list[float]:
        """Newtons in the world, on a character of `mass` whose pelvis has the rotation (3, 3)."""
        return list(compute_way(pelvis, self.way) * self.scale_newtons(mass))

    def scale_newtons(self, mass: float) -> float:
        return min(self.newtons * mass / ADULT_MASS, GREATEST_FORCE)


def compute_way(pelvis: np.ndarray, way: tuple[float, float, float]) -> np.ndarray:
    """(3,) the unit direction in the world for `way`, which is ahead, left and up of a pelvis with this rotation."""
    bearing = np.arctan2(pelvis[1, 0], pelvis[0, 0])
    return np.asarray(yaw_matrix(bearing - np.pi / 2) @ way / np.linalg.norm(way))


PRESETS = {
    "jab": PushPreset("A punch to the face. The head snaps back, and a hand goes to it", "head", 900, 0.05),
    "stomach": PushPreset("A blow to the stomach. The body doubles over", "spine1", 1600, 0.05),
    "shove": PushPreset("Two hands on the chest. The body staggers back", "spine3", 500, 0.25),
    "kick": PushPreset("A low kick. The knee buckles, and then limps", "left_knee", 900, 0.05, (-0.4, -1, 0)),
    "shot": PushPreset(
        "A shot in the chest. It clutches the wound, and collapses", "spine3", 3000, 0.02, (-1, 0, 0), 1.0, 2.0
    ),
    "trip": PushPreset("The legs are caught, and the body pitches forward", "spine3", 450, 0.2, (1, 0, 0), trips=True),
    "knockout": PushPreset(
        "A hook to the jaw. The body goes limp, and stays down for a while",
        "head",
        1600,
        0.05,
        (-1, -0.6, 0.1),
        0.12,
        2.0,
    ),
}
