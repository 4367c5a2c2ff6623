"""Frames where the capture broke."""

from collections.abc import Iterable
from dataclasses import dataclass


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


def flawed_frames(flaws: Iterable[Flaw]) -> list[int]:
    return sorted({frame for flaw in flaws for frame in range(flaw.first, flaw.last + 1)})
