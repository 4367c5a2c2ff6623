"""Runs independent pieces of a restore on threads. It pays for compiled code and large arrays, which free the GIL."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def map_side_by_side(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The first item is done on this thread, and each other one on a thread of its own."""
    with ThreadPoolExecutor(max(len(items) - 1, 1)) as pool:
        others = [pool.submit(work, item) for item in items[1:]]
        return [work(items[0]), *(each.result() for each in others)]
