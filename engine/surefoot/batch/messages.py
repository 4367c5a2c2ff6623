"""Telling the user how it goes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from ..core.errors import SurefootError
from ..core.progress import Progress

# File names are the user's text: brackets and colons in them must not be read as markup or emoji.
stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)
Notify = Callable[[str], None]
"""Takes a note for the user."""


def print_note(note: str) -> None:
    stderr.print(f"Note: {note}")


@contextmanager
def prefix_errors(path: Path | str) -> Iterator[None]:
    try:
        yield
    except SurefootError as error:
        raise SurefootError(f"{path}: {error}") from error


@contextmanager
def progress_bar(label: str, first_stage: str) -> Iterator[Progress]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Bar(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task = bar.add_task(f"{label}: {first_stage}", total=1)
        yield lambda stage, done: bar.update(task, description=f"{label}: {stage}", completed=done)
