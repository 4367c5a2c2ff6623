"""What every reader returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any

import numpy as np

from ..motion.limits import FEWEST_FRAMES, FPS_RANGE
from ..motion.motion import Motion
from .containers.fields import read_scalar
from .gaps import fill_gaps, read_frame_numbers

ASSUMED_FPS = 30.0
RATE_KEYS = ("mocap_framerate", "mocap_frame_rate", "fps", "frameRate")


class Ambiguity(Flag):
    """What a format leaves open, or its files are known to get wrong."""

    NONE = 0
    UP = auto()
    UNIT = auto()
    RATE = auto()
    TRAVEL = auto()
    FLOOR = auto()
    TILT = auto()
    USUAL = RATE | TRAVEL
    HANDMADE = USUAL | UP | UNIT
    """Formats that everybody's scripts write."""


@dataclass(frozen=True)
class RawCapture:
    """One person's motion, still in the file's axes and unit.

    up: the axis that the format has pointing up.
    rest_pelvis: (3,) the part of the root that came from the body model, which the file's unit does not scale.
    first_frame: where the motion starts in its video or scene, counting from 0.
    metres: the unit that was taken, in a format whose skeleton had to be scaled before it could be read.
    """

    motion: Motion
    up: str
    ambiguities: Ambiguity
    has_stored_rate: bool
    rest_pelvis: np.ndarray = field(default_factory=lambda: np.zeros(3))
    notes: tuple[str, ...] = ()
    first_frame: int = 0
    metres: float | None = None

    def can_infer(self, ambiguity: Ambiguity) -> bool:
        """A clip that is too short, or whose rate is absurd, tells nothing."""
        sound = len(self.motion) >= FEWEST_FRAMES and FPS_RANGE[0] <= self.motion.fps <= FPS_RANGE[1]
        return sound and ambiguity in self.ambiguities

    def with_notes(self, *notes: str) -> "RawCapture":
        return replace(self, notes=(*self.notes, *notes))

    def with_gaps_filled(self, fields: Mapping[str, Any], key: str = "frame_ids") -> "RawCapture":
        """With the gaps filled, if `fields` numbers the frames."""
        if key not in fields:
            return self
        frames = read_frame_numbers(fields, key, len(self.motion))
        return replace(self, motion=fill_gaps(self.motion, frames), first_frame=int(frames[0]))


def read_frame_rate(fields: Mapping[str, Any]) -> float | None:
    return next((read_scalar(fields, key) for key in RATE_KEYS if key in fields), None)


@dataclass(frozen=True)
class Capture:
    """One person's motion.

    notes: what had to be assumed, mended or left out, a line each.
    first_frame: where the motion starts in its video or scene, counting from 0.
    """

    motion: Motion
    notes: list[str]
    first_frame: int = 0
