"""The verdict on a restore: the spans that an animator should check, and the overrides that decide them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

OverrideKind = Literal["keep_height", "keep_path", "keep_tilt", "on_floor", "time_scale", "as_is"]

OVERRIDE_LABELS: dict[OverrideKind, str] = {
    "keep_height": "Keep Height",
    "keep_path": "Keep Path",
    "keep_tilt": "Keep Tilt",
    "on_floor": "Put on Floor",
    "time_scale": "Time Scale",
    "as_is": "Leave as It Is",
}
"""What buttons and advice call each kind."""

FACTOR_LIMITS = (0.25, 16.0)
MOST_OVERRIDES = 1000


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


def resolve_overrides(overrides: Iterable[Override]) -> tuple[Override, ...]:
    """Cut each override back to the frames that no later one contradicts, and sort them. Doing it twice is harmless."""
    kept: list[Override] = []
    for later in overrides:
        kept = [piece for earlier in kept for piece in _cut_override(earlier, later)] + [later]
    return tuple(sorted(kept, key=lambda each: (each.first, each.last, each.kind)))


def _cut_override(earlier: Override, later: Override) -> list[Override]:
    if earlier.last < later.first or later.last < earlier.first or not _exclude_each_other({earlier.kind, later.kind}):
        return [earlier]
    pieces = replace(earlier, last=later.first - 1), replace(earlier, first=later.last + 1)
    return [piece for piece in pieces if piece.first <= piece.last]


def _exclude_each_other(kinds: set[OverrideKind]) -> bool:
    return len(kinds) == 1 or "as_is" in kinds or kinds in ({"on_floor", "keep_height"}, {"on_floor", "keep_path"})
