"""Long computations as generators that yield often, so that Blender can run its interface in between."""

from collections.abc import Callable, Generator
from typing import TypeVar

import numpy as np

T = TypeVar("T")
Incremental = Generator[None, None, T]
"""A computation that yields None at each pause, and returns a `T`."""
_FRAMES_AT_ONCE = 512


def map_frames(frame_count: int, work: Callable[[slice], T]) -> Incremental[list[T]]:
    """Calls `work` on consecutive chunks of the frames, with a pause before each, and returns the results."""
    pieces = []
    for start in range(0, frame_count, _FRAMES_AT_ONCE):
        yield
        pieces.append(work(slice(start, min(start + _FRAMES_AT_ONCE, frame_count))))
    return pieces


def join_frames(frame_count: int, work: Callable[[slice], np.ndarray]) -> Incremental[np.ndarray]:
    """`map_frames`, with the results in one array."""
    return np.concatenate((yield from map_frames(frame_count, work)))


def run_to_end(computation: Incremental[T]) -> T:
    while True:
        try:
            next(computation)
        except StopIteration as end:
            return end.value
