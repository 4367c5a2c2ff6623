"""The jobs that the engine holds: how many, on how much disk, and for how long."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fastapi import HTTPException

from .job import ServerJob


@dataclass(frozen=True)
class StoreLimits:
    """
    patience_seconds: a job that nobody has asked about for this long gives way to any other.
    jobs, stored_bytes: of all that are being sent, waiting, running or finished.
    kept_seconds: after a silence this long a job goes in any case.
    """

    patience_seconds: float
    jobs: int = 16
    stored_bytes: int = 2**34
    kept_seconds: float = 600.0


class JobStore:
    """Call it from the server's thread only."""

    def __init__(self, folder: Path, limits: StoreLimits, sam_checkpoint: Path | None = None) -> None:
        self.limits, self._folder, self._sam_checkpoint = limits, folder, sam_checkpoint
        self._named: dict[str, ServerJob] = {}
        self._held: set[ServerJob] = set()
        """Also those that were dropped while in use, and still have their files."""

    def __iter__(self) -> Iterator[ServerJob]:
        return iter(list(self._named.values()))

    @property
    def stored_bytes(self) -> int:
        return sum(job.stored_bytes for job in self._held)

    def find(self, job_id: str) -> ServerJob | None:
        if job := self._named.get(job_id):
            job.hear()
        return job

    @contextmanager
    def receiving(self, job_id: str, size: int) -> Iterator[ServerJob]:
        """The job that is being sent under that name, with room for `size` more bytes. A failure inside drops it."""
        job = self.find(job_id)
        if job is None or job.is_ordered or job.in_use:
            self.drop(job)
            job = self._new(job_id)
        with self.using(job):
            try:
                self._reserve(job, size)
                yield job
            except BaseException:
                self.drop(job)
                raise

    @contextmanager
    def using(self, job: ServerJob) -> Iterator[None]:
        """Its files stay until the block ends: Windows cannot delete an open one."""
        job.in_use = True
        try:
            yield
        finally:
            job.in_use = False
            if job.cancelled:
                self.drop(job)

    def drop(self, job: ServerJob | None) -> None:
        """Forget it, and stop it if it has not finished."""
        if job is None:
            return
        self._named = {name: other for name, other in self._named.items() if other is not job}
        job.cancelled = True
        job.ended.set()
        if not job.in_use:
            self._held.discard(job)
            shutil.rmtree(job.folder, ignore_errors=True)

    def drop_abandoned(self) -> None:
        unfinished = [job for job in self if job.is_ordered and not job.ended.is_set()]
        silent = [job for job in self._silent() if job in unfinished]
        for job in self:
            if job.silent_seconds > self.limits.kept_seconds or (job in silent and len(silent) < len(unfinished)):
                self.drop(job)

    def _new(self, job_id: str) -> ServerJob:
        self._make_room(lambda: len(self._held) < self.limits.jobs, f"it holds {self.limits.jobs} jobs")
        self._folder.mkdir(0o700, parents=True, exist_ok=True)  # systems clear their temporary folders now and then
        job = self._named[job_id] = ServerJob(self._folder / secrets.token_hex(8), self._sam_checkpoint)
        self._held.add(job)
        return job

    def _reserve(self, job: ServerJob, size: int) -> None:
        most = self.limits.stored_bytes
        if job.stored_bytes + size > most:
            raise HTTPException(413, f"The job's videos are over {most >> 30} GB. Export them at a lower resolution.")
        self._make_room(lambda: self.stored_bytes + size <= most, "other jobs' videos fill its store")
        job.stored_bytes += size

    def _make_room(self, has_room: Callable[[], bool], cause: str) -> None:
        for job in self._silent():
            if not has_room():
                self.drop(job)
        if not has_room():
            raise HTTPException(503, f"The engine is busy: {cause}. Try again in a minute.", {"Retry-After": "60"})

    def _silent(self) -> list[ServerJob]:
        """The longest first."""
        silent = (job for job in self if job.silent_seconds > self.limits.patience_seconds)
        return sorted(silent, key=lambda job: -job.silent_seconds)
