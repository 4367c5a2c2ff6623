"""The verdict on a restore: the spans that an animator should check, and the overrides that decide them.

Every interface takes its wording from here and from report.py.
"""

from collections.abc import Iterable, Sequence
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

OVERRIDE_HELP: dict[OverrideKind, str] = {
    "keep_height": "The height is right, whatever carries the body.",
    "keep_path": "The path is right, even if the feet must slide.",
    "keep_tilt": "The clip is level as it is.",
    "on_floor": "Only the floor carries the body, and the feet do not slide.",
    "time_scale": "These frames play slower than life by a factor, which is 1 for real time.",
    "as_is": "These frames come back exactly as they went in.",
}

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


Verdict = Literal["nothing to check", "check", "physics failed"]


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


def judge_review(review: Sequence[ReviewSpan]) -> Verdict:
    return "physics failed" if any(span.failed for span in review) else "check" if review else "nothing to check"


def describe_span(span: ReviewSpan, first_frame: int = 0) -> str:
    """`first_frame` is the number by which the user knows the clip's first frame."""
    return f"Frames {first_frame + span.first} to {first_frame + span.last} {span.cause}."


def name_span(span: ReviewSpan) -> str:
    return "Failed" if span.failed else "Check"


def abridge_cause(span: ReviewSpan) -> str:
    return span.cause.partition(", so ")[0]


def describe_override(override: Override) -> str:
    return OVERRIDE_LABELS[override.kind] + f" {override.factor:g}" * (override.kind == "time_scale")


def name_flag(kind: OverrideKind) -> str:
    return f"--{kind.replace('_', '-')}"


def format_flag(override: Override, person: int | None = None) -> str:
    """As the command line spells it. `person` is for one of several in a file."""
    factor = f",{override.factor:g}" * (override.kind == "time_scale")
    return f"{name_flag(override.kind)} {override.first}-{override.last}{factor}{f'@{person}' if person else ''}"


def describe_changes(changes: Changes) -> str:
    pose, path, height = map(format_length, (changes.pose_mm, changes.path_mm, changes.height_mm))
    return (
        f"The pose moved {pose} on average, the path up to {path}, the height up to {height}, "
        f"and the tilt {changes.tilt_deg:.0f}\N{DEGREE SIGN}."
    )


def format_length(millimetres: float) -> str:
    if millimetres < 99.5:
        return f"{millimetres:.0f} mm"
    return f"{millimetres / 10:.0f} cm" if millimetres < 995 else f"{millimetres / 1000:.1f} m"


def format_span_count(count: int, kind: str = "span") -> str:
    return f"{count or 'No'} {kind}{'' if count == 1 else 's'}"
