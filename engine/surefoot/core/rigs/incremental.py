"""Long computations as generators that yield often, so that Blender can run its interface in between."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")
Incremental = Generator[None, None, T]
"""A computation that yields None at each pause, and returns a `T`."""


def run_to_end(computation: Incremental[T]) -> T:
    while True:
        try:
            next(computation)
        except StopIteration as end:
            return end.value
