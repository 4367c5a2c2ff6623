"""The terminal: results, notes, progress bars and Ctrl-C."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.table import Table

from ..core.flaws import Flaw
from ..core.motion.metrics import Metrics
from ..core.progress import Enough, Progress
from ..core.report import Report, describe_image_shift, describe_support, describe_verdict
from ..core.review import describe_changes, describe_span, format_flag, name_span

# File names are the user's text: brackets and colons in them must not be read as markup or emoji.
stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def print_note(note: str) -> None:
    stderr.print(f"Note: {note}")


def print_metrics(columns: dict[str, Metrics]) -> None:
    """`columns` are keyed by their heading. A single column has none."""
    table = Table("", box=None, padding=(0, 0, 0, 2), show_header=len(columns) > 1)
    for heading in columns:
        table.add_column(heading, justify="right")
    words = [metrics.in_words() for metrics in columns.values()]
    for label in words[0]:
        table.add_row(label, *(column[label] for column in words))
    stdout.print(table)


def print_flaws(flaws: Sequence[Flaw], state: str, notes: Sequence[str], path: Path | str) -> None:
    for flaw in flaws:
        stdout.print(f"  Frames {flaw.first} to {flaw.last} {state}: {flaw.kind or 'marked'}")
    for note in notes:
        print_note(f"{path}: {note}")


def print_report(report: Report, name: str, person: int | None = None) -> None:
    """`person` is the number by which a flag names one of several people."""
    stdout.print(f"  {describe_verdict(report)}", style="bold")
    for span in report.review:
        stdout.print(
            f"  {name_span(span)}: {describe_span(span)} {span.advice}", style="red" if span.failed else "yellow"
        )
        if span.alternative:
            stdout.print(f"    For the other reading, add: {format_flag(span.alternative, person)}")
    if report.overrides:
        stdout.print(f"  Your overrides: {' '.join(format_flag(each, person) for each in report.overrides)}")
    stdout.print()
    if report.changes:
        stdout.print(f"  {describe_changes(report.changes)}")
    print_metrics({"Before": report.before, "After": report.after})
    print_flaws(report.flaws, "repaired", report.notes, name)
    if report.image_shift_px is not None:
        stdout.print(f"  {describe_image_shift(report.image_shift_px)}")
    for support in report.supports:
        stdout.print(f"  {describe_support(support)}")
    if report.physics:
        stdout.print(f"  Simulated {report.physics.simulated_share:.0%} of the frames.")


@contextmanager
def show_progress(label: str, first_stage: str) -> Iterator[Progress]:
    """Show a progress bar during the block, if standard error is a terminal."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Bar(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task = bar.add_task(f"{label}: {first_stage}", total=1)
        yield lambda stage, done: bar.update(task, description=f"{label}: {stage}", completed=done)


@contextmanager
def finish_early_on_interrupt(enabled: bool) -> Iterator[Enough]:
    """If `enabled`, the first Ctrl-C in the block only makes `enough()` true. The second interrupts as usual."""
    usual_handler, was_pressed, was_announced = signal.getsignal(signal.SIGINT), False, False

    def handle_interrupt(*_: object) -> None:
        nonlocal was_pressed
        signal.signal(signal.SIGINT, usual_handler)
        was_pressed = True

    def enough() -> bool:
        nonlocal was_announced
        if was_pressed and not was_announced:  # not in the handler, which may interrupt other printing
            was_announced = True
            stderr.print("Finishing with the best result so far. Press Ctrl-C again to cancel.")
        return was_pressed

    if enabled:
        signal.signal(signal.SIGINT, handle_interrupt)
    try:
        yield enough
    finally:
        signal.signal(signal.SIGINT, usual_handler)
