"""Telling the user how it goes.

Ctrl-C while a result is being improved.
"""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.table import Table

from ..batch.messages import print_note, stderr, stdout
from ..core.flaws import Flaw
from ..core.motion.metrics import Metrics
from ..core.progress import Enough
from ..core.report import Report, describe_image_shift, describe_support


def print_metrics(columns: dict[str, Metrics]) -> None:
    table = Table("", box=None, padding=(0, 0, 0, 2), show_header=len(columns) > 1)
    for heading in columns:
        table.add_column(heading, justify="right")
    words = [figures.in_words() for figures in columns.values()]
    for label in words[0]:
        table.add_row(label, *(column[label] for column in words))
    stdout.print(table)


def print_flaws(flaws: Sequence[Flaw], state: str, notes: Sequence[str], path: Path | str) -> None:
    for flaw in flaws:
        stdout.print(f"  Frames {flaw.first} to {flaw.last} {state}: {flaw.kind or 'marked'}")
    for note in notes:
        print_note(f"{path}: {note}")


def print_report(report: Report, name: str) -> None:
    print_metrics({"Before": report.before, "After": report.after})
    print_flaws(report.flaws, "repaired", report.notes, name)
    if report.image_shift_px is not None:
        stdout.print(f"  {describe_image_shift(report.image_shift_px)}")
    for support in report.supports:
        stdout.print(f"  {describe_support(support)}")
    if report.physics:
        stdout.print(f"  Simulated {report.physics.simulated_share:.0%} of the frames.")
        for span in report.physics.helped_spans:
            stdout.print(f"  Frames {span.first} to {span.last}: {span.help}")


@contextmanager
def finish_early_on_interrupt(wanted: bool) -> Iterator[Enough]:
    """If `wanted`, the first Ctrl-C inside is only noted. The second interrupts as usual."""
    usual, pressed, told = signal.getsignal(signal.SIGINT), False, False

    def note(*_: object) -> None:
        nonlocal pressed
        signal.signal(signal.SIGINT, usual)
        pressed = True

    def enough() -> bool:
        nonlocal told
        if pressed and not told:  # not in the handler, which may interrupt other printing
            told = True
            stderr.print("Finishing with the best result so far. Press Ctrl-C again to cancel.")
        return pressed

    if wanted:
        signal.signal(signal.SIGINT, note)
    try:
        yield enough
    finally:
        signal.signal(signal.SIGINT, usual)
