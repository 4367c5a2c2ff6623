"""Overrides as the command line spells them: `--on-floor 40-95`, `--time-scale all,4`, `--as-is 3-20@2`."""

import re
from typing import Any, NamedTuple

from ..core.errors import SurefootError
from ..core.review import FACTOR_LIMITS, Override, OverrideKind, name_flag

_SYNTAX = re.compile(
    r"(?:all|(?P<first>\d{1,9})-(?P<last>\d{1,9}))(?:,(?P<factor>\d*\.?\d+))?(?:@(?P<person>[1-9]\d{0,8}))?"
)


class OverrideFlag(NamedTuple):
    """`frames` is None for the whole clip. `person` counts from 1, and is None for everybody."""

    kind: OverrideKind
    frames: tuple[int, int] | None
    factor: float
    person: int | None


def parse_flag(kind: OverrideKind, text: str) -> OverrideFlag:
    found: Any = _SYNTAX.fullmatch("".join(text.split()))
    frames = (int(found["first"]), int(found["last"])) if found and found["first"] else None
    takes_factor, (least, most) = kind == "time_scale", FACTOR_LIMITS
    if not found or (frames and frames[0] > frames[1]) or takes_factor != bool(found["factor"]):
        if takes_factor:
            raise SurefootError("Give the frames and how many times too slowly they play, such as 40-95,4 or all,4.")
        raise SurefootError("Give the first frame and the last, such as 40-95, or all.")
    if not least <= (factor := float(found["factor"] or 1)) <= most:
        raise SurefootError(f"Give a factor from {least:g} to {most:g}.")
    return OverrideFlag(kind, frames, factor, found["person"] and int(found["person"]))


def assign_overrides(flags: tuple[OverrideFlag, ...], frame_counts: list[int]) -> list[tuple[Override, ...]]:
    """Each person's own overrides, in the order of the flags."""
    for flag in flags:
        if (flag.person or 0) > len(frame_counts):
            raise SurefootError(
                f"{name_flag(flag.kind)} names person {flag.person} of {len(frame_counts)}. Leave out @{flag.person}."
            )
    return [
        tuple(
            Override(*(flag.frames or (0, count - 1)), flag.kind, flag.factor)
            for flag in flags
            if flag.person in (None, person)
        )
        for person, count in enumerate(frame_counts, start=1)
    ]
