"""Lets a job be cancelled during a slow call that reports no progress, such as compiling or importing torch."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")

POLL_SECONDS = 0.1


def run_cancellable(work: Callable[[], T], check: Callable[[], None]) -> T:
    """Run `work` on another thread and return its result, calling `check` meanwhile.

    If `check` raises, the work is abandoned. Its thread is a daemon, unlike an executor's, so Python can still exit.
    """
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
