"""Long work is written as a generator, so that the interface can run between its steps without threads."""

import time
from collections.abc import Generator
from typing import NamedTuple, TypeVar

T = TypeVar("T")

POLL_SECONDS = 0.02
_TURN_SECONDS = 0.03
"""How long quick steps may follow each other before the interface gets a turn."""


class Status(NamedTuple):
    """`done` runs from 0 to 1. `waiting` means that the next step has nothing to do yet.

    `stoppable` means that the job can be told to finish with what it has.
    """

    stage: str
    done: float
    waiting: bool = False
    stoppable: bool = False


Steps = Generator[Status, None, T]


def finish(steps: Steps[T]) -> T:
    """Run every step now, as scripts expect."""
    while True:
        try:
            status = next(steps)
        except StopIteration as end:
            return end.value
        if status.waiting:
            time.sleep(POLL_SECONDS)


def take_turn(steps: Steps[T]) -> Status:
    """Run as many steps as the interface can wait for. Raises `StopIteration` with the result after the last."""
    deadline = time.perf_counter() + _TURN_SECONDS
    status = next(steps)
    while not status.waiting and time.perf_counter() < deadline:
        status = next(steps)
    return status


def scaled(steps: Steps[T], start: float, end: float) -> Steps[T]:
    """`steps` as the part of a longer job that lies between `start` and `end`."""
    try:
        while True:
            status = next(steps)
            yield status._replace(done=start + status.done * (end - start))
    except StopIteration as stop:
        return stop.value
    finally:
        steps.close()
