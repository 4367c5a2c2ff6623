"""Ctrl-C while a result is being improved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def first_interrupt_is_enough(wanted: bool) -> Iterator[threading.Event]:
    """If `wanted`, the first Ctrl-C inside only sets the event. The second interrupts as usual."""
    enough, usual = threading.Event(), signal.getsignal(signal.SIGINT)

    def note(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        enough.set()

    if wanted:
        signal.signal(signal.SIGINT, note)
    try:
        yield enough
    finally:
        signal.signal(signal.SIGINT, usual)
