"""The task that a worker runs for one input, and the interface of a pool of workers."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from ..core.errors import SurefootError
from ..core.progress import Enough, Progress
from .restoring import EncodedResult, RestoreSettings, restore_people
from .sources import CaptureSource

POLL_SECONDS = 0.2


class TaskDone(NamedTuple):
    """`final` is false if the task was told to finish early."""

    results: list[EncodedResult]
    notes: list[str]
    final: bool


class TaskFailed(NamedTuple):
    reason: str


class WorkerDied(NamedTuple):
    cause: str


WorkerEvent = TaskDone | TaskFailed | WorkerDied | float
"""A float is the task's progress, from 0 to 1."""


class WorkerPool(Protocol):
    def has_room(self) -> bool:
        """Whether another task can start."""

    def start(self, source: CaptureSource) -> None: ...

    def poll(self) -> Iterator[tuple[CaptureSource, WorkerEvent]]:
        """What has happened to the running tasks. Waits for at most `POLL_SECONDS`."""

    def finish_early(self) -> None:
        """Ask the running tasks to finish with their best result so far."""

    def close(self) -> None:
        """End all work at once."""


def run_task(path: Path, settings: RestoreSettings, progress: Progress, enough: Enough) -> TaskDone | TaskFailed:
    notes: list[str] = []
    try:
        people = settings.reader.read_people(path, notes.append)
        results = restore_people(path, people, settings, ".npz", notes.append, progress, enough)
        return TaskDone(results, notes, final=not enough())
    except SurefootError as error:
        return TaskFailed(str(error))
    except Exception as error:  # a bug that one clip meets must not stop the rest of the library
        fault = " ".join(f"{type(error).__name__}: {error}".split())
        return TaskFailed(f"{path}: Surefoot failed on it ({fault}). Restore it alone to see where.")
