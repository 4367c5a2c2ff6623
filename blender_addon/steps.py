"""Long work is written as a generator, so that the interface can run between its steps without threads."""

import time
from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

from .core.rigs.incremental import Incremental

T = TypeVar("T")

POLL_SECONDS = 0.02
_SLICE_SECONDS = 0.03
"""How long quick steps may follow each other before the interface gets a turn."""
_FRAMES_AT_ONCE = 512


class StepStatus(NamedTuple):
    """`done` runs from 0 to 1. `waiting` means that the next step has nothing to do yet.

    `stoppable` means that the job can be told to finish with what it has. `long` means that the next step
    grows with the clip and cannot be split, so it needs a turn to itself.
    """

    stage: str
    done: float
    waiting: bool = False
    stoppable: bool = False
    long: bool = False


Steps = Generator[StepStatus, None, T]


def run_to_end(steps: Steps[T]) -> T:
    """Run every step now, as scripts expect."""
    while True:
        try:
            status = next(steps)
        except StopIteration as end:
            return end.value
        if status.waiting:
            time.sleep(POLL_SECONDS)


def run_time_slice(steps: Steps[T]) -> StepStatus:
    """Run as many steps as the interface can wait for. Raises `StopIteration` with the result after the last."""
    deadline = time.perf_counter() + _SLICE_SECONDS
    status = next(steps)
    while not (status.waiting or status.long) and time.perf_counter() < deadline:
        status = next(steps)
    return status


def map_chunks(status: StepStatus, frame_count: int, work: Callable[[slice], T]) -> Steps[list[T]]:
    """What `work` gives for each run of the frames, a step for each."""
    pieces = []
    for start in range(0, frame_count, _FRAMES_AT_ONCE):
        yield status
        pieces.append(work(slice(start, min(start + _FRAMES_AT_ONCE, frame_count))))
    return pieces


def work_to_steps(status: StepStatus, work: Incremental[T]) -> Steps[T]:
    try:
        while True:
            next(work)
            yield status
    except StopIteration as stop:
        return stop.value


def scale_progress(steps: Steps[T], start: float, end: float) -> Steps[T]:
    """`steps` as the part of a longer job that lies between `start` and `end`."""
    return _map_status(steps, lambda status: status._replace(done=start + status.done * (end - start)))


def report_as(shown: StepStatus, steps: Steps[T]) -> Steps[T]:
    return _map_status(steps, lambda status: status._replace(stage=shown.stage, done=shown.done))


def _map_status(steps: Steps[T], retell: Callable[[StepStatus], StepStatus]) -> Steps[T]:
    try:
        while True:
            yield retell(next(steps))
    except StopIteration as stop:
        return stop.value
    finally:
        steps.close()
