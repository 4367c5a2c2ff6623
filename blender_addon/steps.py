"""Long work is written as a generator of steps, so that Blender's interface can run between them without threads."""

import time
from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

from .core.rigs.incremental import Incremental

T = TypeVar("T")

POLL_SECONDS = 0.005
"""As long as Blender itself sleeps while it has no events."""
_SLICE_SECONDS = 0.03
"""How long steps may run in a row before the interface handles its events."""
_FRESH_SECONDS = 0.01
"""A slice that is younger still takes a long step. On a short clip those are quick, and each pause costs a redraw."""
_FRAMES_AT_ONCE = 512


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
    pieces = []
    for start in range(0, frame_count, _FRAMES_AT_ONCE):
        yield status
        pieces.append(work(slice(start, min(start + _FRAMES_AT_ONCE, frame_count))))
    return pieces


def work_to_steps(status: StepStatus, work: Incremental[T]) -> Steps[T]:
    """Runs one of core's `Work` generators, and reports `status` at each of its pauses."""
    try:
        while True:
            next(work)
            yield status
    except StopIteration as stop:
        return stop.value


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
