"""One input's restore as a worker does it, and what the batch asks of its workers."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from ..core.errors import SurefootError
from ..core.progress import Enough, Progress
from .restoring import EncodedResult, RestoreSettings, restore_people
from .sources import CaptureSource

WAIT_SECONDS = 0.2


class TaskDone(NamedTuple):
    """It is not `final` if it was told to finish early."""

    restored: list[EncodedResult]
    notes: list[str]
    final: bool


class TaskFailed(NamedTuple):
    reason: str


class WorkerDied(NamedTuple):
    how: str


WorkerEvent = TaskDone | TaskFailed | WorkerDied | float
"""A number is the share of the work that is done."""


class WorkerPool(Protocol):
    def has_room(self) -> bool: ...

    def start(self, source: CaptureSource) -> None: ...

    def news(self) -> Iterator[tuple[CaptureSource, WorkerEvent]]:
        """Waits for at most `WAIT_SECONDS`."""

    def finish_early(self) -> None: ...

    def close(self) -> None:
        """Ends all work at once."""


def run_task(path: Path, settings: RestoreSettings, progress: Progress, enough: Enough) -> TaskDone | TaskFailed:
    notes: list[str] = []
    try:
        people = settings.reader.people(path, tell=notes.append)
        restored = restore_people(path, people, settings, ".npz", notes.append, progress, enough)
        return TaskDone(restored, notes, final=not enough())
    except SurefootError as error:
        return TaskFailed(str(error))
    except Exception as error:  # a fault of Surefoot's must not cost the rest of the library
        fault = " ".join(f"{type(error).__name__}: {error}".split())
        return TaskFailed(f"{path}: Surefoot failed on it ({fault}). Restore it alone to see where.")
