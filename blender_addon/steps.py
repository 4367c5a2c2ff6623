"""Long work is written as a generator of steps, so that Blender's interface can run between them without threads."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import NamedTuple, TypeVar

from .core.rigs.incremental import Incremental, map_frames

T = TypeVar("T")
U = TypeVar("U")

POLL_SECONDS = 0.005
"""As long as Blender itself sleeps while it has no events."""
_SLICE_SECONDS = 0.02
"""How long steps may run in a row before the interface handles its events."""
_FRESH_SECONDS = 0.01
"""A slice that is younger still takes a long step. On a short clip those are quick, and each pause costs a redraw."""


class StepStatus(NamedTuple):
    """What a generator of steps yields before each step.

    done: progress, from 0 to 1.
    waiting: the next step has nothing to do yet.
    stoppable: the job can be told to finish early with its best result so far.
    long: the next step grows with the clip and cannot be split, so it waits for a fresh time slice.
    """

    stage: str
    done: float
    waiting: bool = False
    stoppable: bool = False
    long: bool = False


Steps = Generator[StepStatus, None, T]


def run_to_end(steps: Steps[T]) -> T:
    """Runs every step now, as a script expects."""
    while True:
        try:
            status = next(steps)
        except StopIteration as end:
            return end.value
        if status.waiting:
            time.sleep(POLL_SECONDS)


def run_time_slice(steps: Steps[T]) -> StepStatus:
    """Runs steps for one time slice. After the last step it raises `StopIteration`, which holds the result."""
    started = time.perf_counter()
    status = next(steps)
    while not status.waiting and time.perf_counter() - started < (_FRESH_SECONDS if status.long else _SLICE_SECONDS):
        status = next(steps)
    return status


def map_chunks(status: StepStatus, frame_count: int, work: Callable[[slice], T]) -> Steps[list[T]]:
    """Calls `work` on consecutive chunks of the frames, one chunk a step, and returns the results."""
    return work_to_steps(status, map_frames(frame_count, work))


def work_to_steps(status: StepStatus, work: Incremental[T]) -> Steps[T]:
    """Runs one of core's `Incremental` computations, and reports `status` at each of its pauses."""
    try:
        while True:
            next(work)
            yield status
    except StopIteration as stop:
        return stop.value


def fill_waits(main: Steps[T], other: Steps[U]) -> Steps[tuple[T, U]]:
    """Runs both, and returns their results. Whenever `main` waits, `other` takes a step."""
    results: list[U] = []

    def run_other() -> Steps[None]:
        results.append((yield from other))

    with closing(main), closing(run_other()) as rest:
        while True:
            try:
                status = next(main)
            except StopIteration as end:
                yield from rest
                return end.value, results[0]
            if status.waiting and (own := next(rest, None)):
                status = status._replace(waiting=own.waiting, long=own.long)
            yield status


def scale_progress(steps: Steps[T], start: float, end: float) -> Steps[T]:
    """Runs `steps` with their progress mapped to the part of a longer job between `start` and `end`."""
    return map_status(steps, lambda status: status._replace(done=start + status.done * (end - start)))


def report_as(shown: StepStatus, steps: Steps[T]) -> Steps[T]:
    """Runs `steps`, but reports the stage and the progress of `shown`."""
    return map_status(steps, lambda status: status._replace(stage=shown.stage, done=shown.done))


def map_status(steps: Steps[T], change: Callable[[StepStatus], StepStatus]) -> Steps[T]:
    """Runs `steps`, and passes each status through `change`."""
    try:
        while True:
            yield change(next(steps))
    except StopIteration as stop:
        return stop.value
    finally:
        steps.close()
