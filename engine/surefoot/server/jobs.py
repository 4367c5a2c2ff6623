"""Restores that run one after another, on a thread beside the server's."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from ..core.errors import CancelledError, SurefootError
from ..core.motion.motion import Motion
from ..core.protocol import JobStatus, pack_restoration

KEPT_SECONDS = 600.0
"""How long a finished job waits for a client that never fetches it."""

_log = logging.getLogger(__name__)


class Job:
    def __init__(self) -> None:
        self.status = JobStatus("working", "Waiting for the engine", 0.0)
        self.result: bytes | None = None
        self.finished_at: float | None = None
        self.cancelled = False

    def run(self, motion: Motion, floor_height: float) -> None:
        try:
            self._progress("Loading the physics", 0.0)
            from ..pipeline import restore

            self.result = pack_restoration(restore(motion, floor_height=floor_height, progress=self._progress))
            self.status = JobStatus("done", "Done", 1.0)
        except SurefootError as error:
            self._fail(str(error))
        except Exception as error:  # a bug in one job must reach its client, and spare the next job
            _log.exception("A restore failed")
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            self._fail(f"The engine failed ({cause}). Please report this with the engine's log.")
        self.finished_at = time.monotonic()

    def _fail(self, message: str) -> None:
        self.status = JobStatus("failed", self.status.stage, self.status.done, message)

    def _progress(self, stage: str, done: float) -> None:
        if self.cancelled:
            raise CancelledError("Cancelled.")
        self.status = JobStatus("working", stage, float(done))


class Jobs:
    """Call it from one thread only."""

    def __init__(self, kept_seconds: float = KEPT_SECONDS) -> None:
        self._jobs: dict[str, Job] = {}
        self._kept_seconds = kept_seconds
        self._worker = ThreadPoolExecutor(max_workers=1)

    def warm_up(self) -> None:
        """Load the solvers and the simulator now, so that the first job need not wait for them."""
        self._worker.submit(import_module, "..pipeline", __package__)

    def submit(self, job_id: str, motion: Motion, floor_height: float) -> Job:
        """Replaces any job of that name."""
        self._drop_abandoned()
        self.drop(job_id)
        job = self._jobs[job_id] = Job()
        self._worker.submit(job.run, motion, floor_height)
        return job

    def find(self, job_id: str) -> Job | None:
        return self._jobs.get(job_id)

    def drop(self, job_id: str) -> None:
        """Forget a job, and stop it if it has not finished."""
        if job := self._jobs.pop(job_id, None):
            job.cancelled = True

    def close(self) -> None:
        for job_id in list(self._jobs):
            self.drop(job_id)
        self._worker.shutdown()

    def _drop_abandoned(self) -> None:
        oldest = time.monotonic() - self._kept_seconds
        for job_id, job in list(self._jobs.items()):
            if job.finished_at is not None and job.finished_at <= oldest:
                self.drop(job_id)
