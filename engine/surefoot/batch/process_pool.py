"""Workers on this machine. Each has a pipe of its own, so that one's death is no other's."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import cast

from .restoring import RestoreSettings
from .sources import CaptureSource
from .workers import WAIT_SECONDS, WorkerDied, WorkerEvent, run_task

_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class ProcessPool:
    def __init__(self, count: int, settings: RestoreSettings) -> None:
        os.environ.update(dict.fromkeys(_ONE_THREAD, "1"))  # read by each worker's libraries as they load
        self._count, self._settings = count, settings
        self._workers: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, CaptureSource] = {}

    def has_room(self) -> bool:
        return len(self._busy) < self._count

    def start(self, source: CaptureSource) -> None:
        pipe = next((pipe for pipe in self._workers if pipe not in self._busy), None) or self._hire()
        self._busy[pipe] = source
        with suppress(OSError):  # `news` tells of its death
            pipe.send(source.path)

    def news(self) -> Iterator[tuple[CaptureSource, WorkerEvent]]:
        for pipe in cast(list[Connection], wait(list(self._busy), WAIT_SECONDS)):
            try:
                news = pipe.recv()
            except (EOFError, OSError):
                news = WorkerDied(f"exit code {self._dismiss(pipe)}")
            yield self._busy[pipe] if isinstance(news, float) else self._busy.pop(pipe), news

    def finish_early(self) -> None:
        for pipe in self._busy:
            with suppress(OSError):
                pipe.send(None)

    def close(self) -> None:
        for pipe in list(self._workers):
            self._dismiss(pipe)

    def _hire(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        # A copy, without the body model that was read: that would fill the pipe, and hold up the next worker's start.
        worker = context.Process(target=_work, args=(theirs, self._settings.with_paths(lambda path: path)), daemon=True)
        usual = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited, so that Ctrl-C is the command's to answer
        try:
            worker.start()
        finally:
            signal.signal(signal.SIGINT, usual)
        theirs.close()
        self._workers[ours] = worker
        return ours

    def _dismiss(self, pipe: Connection) -> int | None:
        worker = self._workers.pop(pipe)
        worker.kill()
        worker.join()
        pipe.close()
        return worker.exitcode


def _work(pipe: Connection, settings: RestoreSettings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass that on
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    told_at = 0.0

    def progress(_: str, done: float) -> None:
        nonlocal told_at
        if time.monotonic() > told_at + WAIT_SECONDS:
            told_at = time.monotonic()
            pipe.send(float(done))

    with suppress(EOFError, OSError):
        while path := pipe.recv():
            pipe.send(run_task(path, settings, progress, enough=pipe.poll))


def _end_with_the_command() -> None:
    """However it ends: the system closes its end of a pipe."""
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os._exit(1)
