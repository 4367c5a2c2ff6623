"""Converts Blender's units and frame numbers to the metres and rows that several characters share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import SurefootError
from .reading import RigReading


@dataclass(frozen=True)
class SharedWorld:
    """`scale` takes each of Blender's axes to metres, and its X is negative in a mirror.

    `frames` span all the clips.
    """

    scale: tuple[float, ...]
    frames: range

    @classmethod
    def from_reading(cls, reading: RigReading, frames: range) -> "SharedWorld":
        return cls(tuple(reading.space.diagonal()[:3].tolist()), frames)

    @property
    def metres_per_unit(self) -> float:
        return self.scale[2]

    def from_blender(self, points: np.ndarray | Sequence[float]) -> np.ndarray:
        return np.multiply(points, self.scale)

    def to_blender(self, points: np.ndarray | Sequence[float]) -> np.ndarray:
        return np.divide(points, self.scale)

    def mirror_force(self, newtons: Sequence[float]) -> list[float]:
        """A force along Blender's axes, in this world: it is mirrored, but not scaled."""
        return np.multiply(newtons, np.sign(self.scale)).tolist()

    def frame_to_row(self, frame: int) -> int:
        """A frame of the scene, counted from the first of `frames`."""
        return frame - self.frames.start


def make_shared_world(names: Sequence[str], readings: Sequence[RigReading], frames: range) -> SharedWorld:
    world = SharedWorld.from_reading(readings[0], frames)
    for name, reading in zip(names, readings, strict=True):
        if SharedWorld.from_reading(reading, frames) != world:
            raise SurefootError(
                f"{names[0]} and {name} differ in units, or only one is mirrored. Give both the same scale."
            )
    return world
