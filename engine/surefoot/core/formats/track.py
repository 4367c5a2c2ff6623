"""What every reader returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any

import numpy as np

from ..motion.limits import FEWEST_FRAMES, FPS_RANGE
from ..motion.motion import Motion
from .fields import scalar
from .gaps import fill_gaps, frame_numbers

ASSUMED_FPS = 30.0
RATE_KEYS = ("mocap_framerate", "mocap_frame_rate", "fps", "frameRate")


class Doubt(Flag):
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
class Track:
    """One person's motion, still in the file's axes and unit.

    up: the axis that the format has pointing up.
    rest_pelvis: (3,) the part of the root that came from the body model, which the file's unit does not scale.
    first_frame: where the motion starts in its video or scene, counting from 0.
    metres: the unit that was taken, in a format whose skeleton had to be scaled before it could be read.
    """

    motion: Motion
    up: str
    doubts: Doubt
    rate_stored: bool
    rest_pelvis: np.ndarray = field(default_factory=lambda: np.zeros(3))
    notes: tuple[str, ...] = ()
    first_frame: int = 0
    metres: float | None = None

    def may_tell(self, doubt: Doubt) -> bool:
        """A clip that is too short, or whose rate is absurd, tells nothing."""
        sound = len(self.motion) >= FEWEST_FRAMES and FPS_RANGE[0] <= self.motion.fps <= FPS_RANGE[1]
        return sound and doubt in self.doubts

    def noting(self, *notes: str) -> "Track":
        return replace(self, notes=(*self.notes, *notes))

    def with_every_frame(self, fields: Mapping[str, Any], key: str = "frame_ids") -> "Track":
        """With the gaps filled, if `fields` numbers the frames."""
        if key not in fields:
            return self
        frames = frame_numbers(fields, key, len(self.motion))
        return replace(self, motion=fill_gaps(self.motion, frames), first_frame=int(frames[0]))


def stored_rate(fields: Mapping[str, Any]) -> float | None:
    return next((scalar(fields, key) for key in RATE_KEYS if key in fields), None)
