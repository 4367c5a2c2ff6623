"""Worker processes on this machine. Each has its own pipe, so that the death of one does not affect the others."""

import math
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import cast

from .restoring import RestoreSettings
from .sources import CaptureSource
from .workers import POLL_SECONDS, WorkerDied, WorkerEvent, run_task

_THREAD_COUNT_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class ProcessPool:
    """A `WorkerPool` of at most `count` processes, which are started as they are needed."""

    def __init__(self, count: int, settings: RestoreSettings) -> None:
        os.environ.update(dict.fromkeys(_THREAD_COUNT_VARIABLES, "1"))  # read by each worker's libraries as they load
        self._count, self._settings = count, settings
        self._workers: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, CaptureSource] = {}

    def has_room(self) -> bool:
        return len(self._busy) < self._count

    def start(self, source: CaptureSource) -> None:
        pipe = next((pipe for pipe in self._workers if pipe not in self._busy), None) or self._spawn_worker()
        self._busy[pipe] = source
        with suppress(OSError):  # the worker has died, which `poll` will report
            pipe.send(source.path)

    def poll(self) -> Iterator[tuple[CaptureSource, WorkerEvent]]:
        for pipe in cast(list[Connection], wait(list(self._busy), POLL_SECONDS)):
            try:
                event = pipe.recv()
            except (EOFError, OSError):
                event = WorkerDied(f"exit code {self._kill_worker(pipe)}")
            yield self._busy[pipe] if isinstance(event, float) else self._busy.pop(pipe), event

    def finish_early(self) -> None:
        for pipe in self._busy:
            with suppress(OSError):
                pipe.send(None)  # a busy worker takes any message as `enough`

    def close(self) -> None:
        for pipe in list(self._workers):
            self._kill_worker(pipe)

    def _spawn_worker(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        our_end, worker_end = context.Pipe()
        # The copy lacks the cached body model, which would fill the pipe and delay the next worker's start.
        settings = self._settings.map_paths(lambda path: path)
        worker = context.Process(target=_run_worker, args=(worker_end, settings), daemon=True)
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited, so that only the command handles Ctrl-C
        try:
            worker.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        worker_end.close()
        self._workers[our_end] = worker
        return our_end

    def _kill_worker(self, pipe: Connection) -> int | None:
        """Return its exit code."""
        worker = self._workers.pop(pipe)
        worker.kill()
        worker.join()
        pipe.close()
        return worker.exitcode


def count_usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may use, given its CPU affinity and any container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # cgroups version 2, then 1
        with suppress(OSError, ValueError):  # without a quota, version 2 says "max" and version 1 says -1
            quota, period = (int(word) for name in names for word in (cgroup / name).read_text().split())
            if quota > 0:
                return min(cores, math.ceil(quota / period))
    return cores


def _run_worker(pipe: Connection, settings: RestoreSettings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows this is not inherited
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    sent_at = 0.0

    def send_progress(_: str, done: float) -> None:
        nonlocal sent_at
        if time.monotonic() > sent_at + POLL_SECONDS:
            sent_at = time.monotonic()
            pipe.send(float(done))

    with suppress(EOFError, OSError):
        while path := pipe.recv():
            pipe.send(run_task(path, settings, send_progress, enough=pipe.poll))


def _exit_with_parent() -> None:
    """This works even if the parent is killed, because `join` waits on a pipe that the operating system closes."""
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os._exit(1)
