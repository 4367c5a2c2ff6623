"""Telling the user how it goes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.table import Table

from ..core.errors import SurefootError
from ..core.flaws import Flaw
from ..core.motion.metrics import Figures
from ..core.progress import Progress
from ..core.report import Report
from ..core.wording import image_shift_in_words, support_in_words

# File names are the user's text: brackets and colons in them must not be read as markup or emoji.
results = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
messages = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

Tell = Callable[[str], None]
"""Takes a note for the user."""


def tell(note: str) -> None:
    messages.print(f"Note: {note}")


@contextmanager
def blaming(path: Path | str) -> Iterator[None]:
    try:
        yield
    except SurefootError as error:
        raise SurefootError(f"{path}: {error}") from error


@contextmanager
def progress_bar(label: str, first_stage: str) -> Iterator[Progress]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Bar(*columns, console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task(f"{label}: {first_stage}", total=1)
        yield lambda stage, done: bar.update(task, description=f"{label}: {stage}", completed=done)


def print_figures(columns: dict[str, Figures]) -> None:
    table = Table("", box=None, padding=(0, 0, 0, 2), show_header=len(columns) > 1)
    for heading in columns:
        table.add_column(heading, justify="right")
    words = [figures.in_words() for figures in columns.values()]
    for label in words[0]:
        table.add_row(label, *(column[label] for column in words))
    results.print(table)


def print_flaws(flaws: Sequence[Flaw], state: str, notes: Sequence[str], path: Path | str) -> None:
    for flaw in flaws:
        results.print(f"  Frames {flaw.first} to {flaw.last} {state}: {flaw.kind or 'marked'}")
    for note in notes:
        tell(f"{path}: {note}")


def print_report(report: Report, name: str) -> None:
    print_figures({"Before": report.before, "After": report.after})
    print_flaws(report.flaws, "repaired", report.notes, name)
    if report.image_shift_px is not None:
        results.print(f"  {image_shift_in_words(report.image_shift_px)}")
    for support in report.supports:
        results.print(f"  {support_in_words(support)}")
    if report.physics:
        results.print(f"  Simulated {report.physics.simulated_share:.0%} of the frames.")
        for span in report.physics.helped_spans:
            results.print(f"  Frames {span.first} to {span.last}: {span.help}")
