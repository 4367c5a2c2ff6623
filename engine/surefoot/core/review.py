"""The verdict on a restore: the spans that an animator should check, and the overrides that decide them."""

from dataclasses import dataclass
from typing import Literal

OverrideKind = Literal["keep_height", "keep_path", "keep_tilt", "on_floor", "time_scale", "as_is"]


@dataclass(frozen=True)
class Override:
    """The animator's own reading of frames `first` to `last`, inclusive and counted from 0.

    keep_height: the input's height is right, whatever carries the body.
    keep_path: the input's path is right, even if the feet must slide.
    keep_tilt: the input is level as it is.
    on_floor: nothing but the floor carries the body, and its feet do not slide.
    time_scale: the frames play `factor` times slower than they were performed. No frame is added or dropped.
    as_is: the frames come back exactly as they went in.
    """

    first: int
    last: int
    kind: OverrideKind
    factor: float = 1.0


@dataclass(frozen=True)
class ReviewSpan:
    """Frames `first` to `last`, inclusive and counted from 0, in which Restore was unsure or failed.

    cause: follows the frame numbers in a sentence, as in "may hang by the hands, so their height was kept".
    advice: a whole sentence that names the control which decides it.
    alternative: the other reading, as an override that can be applied as it is.
    failed: the physics failed here. Otherwise it worked, on a reading that may be wrong.
    """

    first: int
    last: int
    cause: str
    advice: str
    alternative: Override | None = None
    failed: bool = False


@dataclass(frozen=True)
class Changes:
    """How far a restore moved the clip.

    pose_mm: the joints, about the pelvis, on average.
    path_mm, height_mm: the pelvis, horizontally and vertically, at the most.
    tilt_deg: the angle by which the clip was levelled, at the most.
    """

    pose_mm: float
    path_mm: float
    height_mm: float
    tilt_deg: float
