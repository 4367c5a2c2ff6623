"""Fitting a dense mesh takes a while, so it pauses often: Blender runs its interface between the pauses."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")

Incremental = Generator[None, None, T]


def run_to_end(work: Incremental[T]) -> T:
    """Without the pauses."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value
