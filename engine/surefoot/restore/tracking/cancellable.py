"""Work that cannot report its progress, made cancellable."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")
POLL_SECONDS = 0.1


def run_cancellable(work: Callable[[], T], check: Callable[[], None]) -> T:
    """What `work` returns. If `check` raises meanwhile, the work is left to end on its own thread, or with Python."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([result], POLL_SECONDS).done:
        check()
    return result.result()
