"""Jobs that run one after another, on a thread beside the server's."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module

from ..core.protocol import Order
from .job import Job
from .uploads import Uploads

KEPT_SECONDS = 600.0
"""How long a finished job waits for a client that never fetches it."""
_HEAVY_MODULES = ("..pipeline", "torch", "..mcm.regeneration")
"""Those that most jobs need come first."""


class Jobs:
    """Call it from one thread only."""

    def __init__(self, kept_seconds: float = KEPT_SECONDS) -> None:
        self.videos = Uploads()
        self._jobs: dict[str, Job] = {}
        self._kept_seconds = kept_seconds
        self._worker = ThreadPoolExecutor(max_workers=1)

    def warm_up(self, modules: tuple[str, ...] = _HEAVY_MODULES) -> None:
        """Load the solvers and the networks' libraries while there is time. A job goes ahead of those still to load."""

        def load_first() -> None:
            import_module(modules[0], __package__)
            if modules == _HEAVY_MODULES:
                from ..ptm.simulate.tracker import compile_controller

                # It takes seconds after an install. A job that needs it waits, and can be cancelled meanwhile.
                threading.Thread(target=compile_controller, daemon=True).start()
            self.warm_up(modules[1:])

        if modules:
            with suppress(RuntimeError):  # the engine is closing
                self._worker.submit(load_first)

    def submit(self, job_id: str, order: Order) -> Job:
        """Replaces any job of that name, and takes the videos that were sent for it."""
        self._drop_abandoned()
        videos = self.videos.take(job_id)
        self.drop(job_id)
        job = self._jobs[job_id] = Job(videos)
        self._worker.submit(job.run, order)
        return job

    def find(self, job_id: str) -> Job | None:
        return self._jobs.get(job_id)

    def drop(self, job_id: str) -> None:
        """Forget a job, and stop it if it has not finished."""
        self.videos.drop(job_id)
        if job := self._jobs.pop(job_id, None):
            job.cancelled = True

    def close(self) -> None:
        for job_id in list(self._jobs):
            self.drop(job_id)
        self._worker.shutdown()
        self.videos.close()

    def _drop_abandoned(self) -> None:
        oldest = time.monotonic() - self._kept_seconds
        for job_id, job in list(self._jobs.items()):
            if job.finished_at is not None and job.finished_at <= oldest:
                self.drop(job_id)
