"""One input's restore as a worker does it, and what the batch asks of its workers."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from ...core.errors import SurefootError
from ...core.progress import Enough, Progress
from ..restoring import Restored, Settings, restore_people
from .finding import Source

WAIT_SECONDS = 0.2


class Done(NamedTuple):
    """It is not `final` if it was told to finish early."""

    restored: list[Restored]
    notes: list[str]
    final: bool


class Refused(NamedTuple):
    reason: str


class Died(NamedTuple):
    how: str


News = Done | Refused | Died | float
"""A number is the share of the work that is done."""


class Crew(Protocol):
    def has_room(self) -> bool: ...

    def start(self, source: Source) -> None: ...

    def news(self) -> Iterator[tuple[Source, News]]:
        """Waits for at most `WAIT_SECONDS`."""

    def finish_early(self) -> None: ...

    def close(self) -> None:
        """Ends all work at once."""


def attempt(path: Path, settings: Settings, progress: Progress, enough: Enough) -> Done | Refused:
    notes: list[str] = []
    try:
        people = settings.reader.people(path, tell=notes.append)
        restored = restore_people(path, people, settings, ".npz", notes.append, progress, enough)
        return Done(restored, notes, final=not enough())
    except SurefootError as error:
        return Refused(str(error))
    except Exception as error:  # a fault of Surefoot's must not cost the rest of the library
        fault = " ".join(f"{type(error).__name__}: {error}".split())
        return Refused(f"{path}: Surefoot failed on it ({fault}). Restore it alone to see where.")
