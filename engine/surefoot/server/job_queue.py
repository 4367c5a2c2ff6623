"""Runs jobs one after another on a worker thread, so that the event loop stays free to answer."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import replace

from ..core.protocol import JobStatus, pack_previews
from .job import ServerJob
from .store import JobStore

_SWEEP_INTERVAL_SECONDS = 0.25
_log = logging.getLogger(__name__)


class JobQueue:
    """Use it from the event loop's thread only. `warm_ups` are run one at a time while no job is waiting."""

    def __init__(self, store: JobStore, warm_ups: Iterator[Callable[[], object]]) -> None:
        self.store, self._warm_ups = store, warm_ups
        self._jobs: list[ServerJob] = []
        """In order of arrival. The first that is unfinished is running, or is about to."""
        self._job_arrived = asyncio.Event()
        self._worker, self._parser = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    async def submit(self, job: ServerJob) -> None:
        """Parse the job's order now, so that a bad one is refused without waiting its turn, and queue the job.

        To bound memory, orders are parsed one at a time, and only that of the job that runs next is kept.
        """
        order = await asyncio.wrap_future(self._parser.submit(lambda: None if job.cancelled else job.parse()))
        ahead = self._list_unfinished()
        if not (ahead or job.cancelled):
            job.parsed_order = order
        job.mark_client_seen()
        job.is_queued = True
        self._jobs = [*ahead, job]
        self._job_arrived.set()

    async def pack_preview(self, job: ServerJob) -> bytes | None:
        """None if the job has none now. It is made on the parser's thread, so that the job goes on meanwhile."""

        def pack() -> bytes | None:
            return pack_previews(make()) if (make := job.make_preview) else None

        return await asyncio.wrap_future(self._parser.submit(pack))

    def get_status(self, job: ServerJob) -> JobStatus:
        unfinished = self._list_unfinished()
        if job in unfinished and (ahead := unfinished.index(job)):
            return replace(job.status, stage=f"Waiting for {ahead} other job{'s' * (ahead > 1)}")
        return job.status

    @asynccontextmanager
    async def run_in_background(self, app: object = None) -> AsyncIterator[None]:
        """Run jobs and drop abandoned ones during the block. It serves as FastAPI's `lifespan`, which passes `app`."""
        tasks = asyncio.create_task(self._run_jobs()), asyncio.create_task(self._sweep())
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            for job in self.store:
                self.store.drop(job)

    def _list_unfinished(self) -> list[ServerJob]:
        return [job for job in self._jobs if not job.ended.is_set()]

    async def _run_jobs(self) -> None:
        while True:
            self._job_arrived.clear()
            if unfinished := self._list_unfinished():
                with self.store.hold_files(unfinished[0]):
                    await asyncio.wrap_future(self._worker.submit(unfinished[0].run))
                unfinished[0].ended.set()
            elif warm_up := next(self._warm_ups, None):
                try:
                    await asyncio.wrap_future(self._worker.submit(warm_up))
                except Exception:  # a job that needs this step will fail in the same way, and tell its client
                    _log.exception("The engine could not warm up")
            else:
                await self._job_arrived.wait()

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_INTERVAL_SECONDS)
            self.store.drop_abandoned()
