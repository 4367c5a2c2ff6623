"""Frames where the capture broke."""

from collections.abc import Iterable
from dataclasses import dataclass

from .errors import SurefootError


@dataclass(frozen=True)
class Flaw:
    """Frames `first` to `last`, inclusive and counted from 0.

    kind: in a few words, what is wrong. Empty for a span that the animator marked.
    take: another number regenerates the span another way.
    """

    first: int
    last: int
    kind: str = ""
    take: int = 0


def check_flaws(flaws: Iterable[Flaw], frames: int) -> None:
    for flaw in flaws:
        if not 0 <= flaw.first <= flaw.last < frames or flaw.take < 0:
            raise SurefootError(
                f"The span {flaw.first} to {flaw.last}, take {flaw.take}, cannot be repaired. "
                f"Give frames from 0 to {frames - 1}, in order, and a take from 0 up."
            )


def list_flawed_frames(flaws: Iterable[Flaw]) -> list[int]:
    return sorted({frame for flaw in flaws for frame in range(flaw.first, flaw.last + 1)})
