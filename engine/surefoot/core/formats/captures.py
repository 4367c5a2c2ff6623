"""One person's motion: as a reader returns it (`RawCapture`), and after inference (`Capture`)."""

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
"""For a file that stores no frame rate."""
_RATE_KEYS = ("mocap_framerate", "mocap_frame_rate", "fps", "frameRate")


class Ambiguity(Flag):
    """What a format does not store, or its files often get wrong. Each flag turns on one step of `inference`."""

    NONE = 0
    UP = auto()
    """The up axis may not be the format's."""
    UNIT = auto()
    """Lengths may not be metres."""
    RATE = auto()
    """The frame rate may be missing, or lower than the video's."""
    TRAVEL = auto()
    """The root translation may be missing."""
    FLOOR = auto()
    """The floor is not at height zero."""
    TILT = auto()
    """The motion is in camera space, so gravity is not along an axis."""
    FOOT_ROLL = auto()
    """Positions do not show how the feet are rolled."""
    FOOT_PITCH = auto()
    """They do not show where the toes are either."""
    FROM_VIDEO = RATE | TRAVEL
    """Any capture that was estimated from a video."""
    FROM_SCRIPT = FROM_VIDEO | UP | UNIT
    """Formats that users' own scripts write, often against the format's conventions."""


@dataclass(frozen=True)
class RawCapture:
    """One person's motion, still in the file's axes and unit.

    up: the up axis by the format's convention, such as "Y".
    rest_pelvis: (3,) the body model's share of the root position. It is in metres, whatever the file's unit.
    first_frame: where the motion starts in its video or scene, counting from 0.
    metres_per_unit: the scale that the reader has applied already. BVH and positions need one to build a skeleton.
    """

    motion: Motion
    up: str
    ambiguities: Ambiguity
    has_stored_rate: bool
    rest_pelvis: np.ndarray = field(default_factory=lambda: np.zeros(3))
    notes: tuple[str, ...] = ()
    first_frame: int = 0
    metres_per_unit: float | None = None

    def can_infer(self, ambiguity: Ambiguity) -> bool:
        """Whether the capture has this ambiguity, and the length and plausible frame rate to resolve it from."""
        is_usable = len(self.motion) >= FEWEST_FRAMES and FPS_RANGE[0] <= self.motion.fps <= FPS_RANGE[1]
        return is_usable and ambiguity in self.ambiguities

    def with_notes(self, *notes: str) -> "RawCapture":
        return replace(self, notes=(*self.notes, *notes))

    def with_gaps_filled(self, fields: Mapping[str, Any], key: str = "frame_ids") -> "RawCapture":
        """Interpolate the lost frames, if `fields[key]` gives the video frame of each pose."""
        if key not in fields:
            return self
        frames = read_frame_numbers(fields, key, len(self.motion))
        return replace(self, motion=fill_gaps(self.motion, frames), first_frame=int(frames[0]))


@dataclass(frozen=True)
class Capture:
    """One person's motion, Z up and in metres.

    notes: what was assumed, repaired or left out, a line each.
    first_frame: where the motion starts in its video or scene, counting from 0.
    """

    motion: Motion
    notes: list[str]
    first_frame: int = 0


def read_frame_rate(fields: Mapping[str, Any]) -> float | None:
    return next((read_scalar(fields, key) for key in _RATE_KEYS if key in fields), None)
