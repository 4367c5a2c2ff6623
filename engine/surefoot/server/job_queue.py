"""The queue: jobs run one after another, on a thread beside the server's."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import replace

from ..core.protocol import JobStatus
from .job import ServerJob
from .store import JobStore

_SWEEP_SECONDS = 0.25
_log = logging.getLogger(__name__)


class JobQueue:
    """Call it from the server's thread only. `chores` are done while no job is waiting."""

    def __init__(self, store: JobStore, chores: Iterator[Callable[[], object]]) -> None:
        self.store, self._chores = store, chores
        self._queue: list[ServerJob] = []
        """The first is running, or is about to."""
        self._arrived = asyncio.Event()
        self._worker, self._reader = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    async def submit(self, job: ServerJob) -> None:
        """Reads it first, so that a bad job is refused without waiting its turn. One at a time, to bound memory."""

        def check() -> None:
            if not job.cancelled:
                job.read()

        await asyncio.wrap_future(self._reader.submit(check))
        job.hear()
        job.is_ordered = True
        self._queue = [*self._unfinished(), job]
        self._arrived.set()

    def status(self, job: ServerJob) -> JobStatus:
        queue = self._unfinished()
        if job in queue and (ahead := queue.index(job)):
            return replace(job.status, stage=f"Waiting for {ahead} other job{'s' * (ahead > 1)}")
        return job.status

    @asynccontextmanager
    async def running(self, app: object = None) -> AsyncIterator[None]:
        tasks = asyncio.create_task(self._work()), asyncio.create_task(self._sweep())
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            for job in self.store:
                self.store.drop(job)

    def _unfinished(self) -> list[ServerJob]:
        return [job for job in self._queue if not job.ended.is_set()]

    async def _work(self) -> None:
        while True:
            self._arrived.clear()
            if queue := self._unfinished():
                with self.store.using(queue[0]):
                    await asyncio.wrap_future(self._worker.submit(queue[0].run))
                queue[0].ended.set()
            elif chore := next(self._chores, None):
                try:
                    await asyncio.wrap_future(self._worker.submit(chore))
                except Exception:  # the job that needs it will tell its client
                    _log.exception("The engine could not warm up")
            else:
                await self._arrived.wait()

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            self.store.drop_abandoned()
