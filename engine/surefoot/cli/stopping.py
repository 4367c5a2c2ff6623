"""Ctrl-C while a result is being improved."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from ..core.progress import Enough
from .console import messages


@contextmanager
def first_interrupt_is_enough(wanted: bool) -> Iterator[Enough]:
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
            messages.print("Finishing with the best result so far. Press Ctrl-C again to cancel.")
        return pressed

    if wanted:
        signal.signal(signal.SIGINT, note)
    try:
        yield enough
    finally:
        signal.signal(signal.SIGINT, usual)
