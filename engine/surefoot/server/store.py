"""Holds the engine's jobs, within limits on their number, their disk space and their age."""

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
    patience_seconds: a job whose client has been silent this long is dropped when another needs its turn or space.
    jobs, stored_bytes: the most for all jobs together, whether uploading, waiting, running or finished.
    kept_seconds: a job whose client has been silent this long is dropped in any case.
    """

    patience_seconds: float
    jobs: int = 16
    stored_bytes: int = 2**34
    kept_seconds: float = 600.0


class JobStore:
    """Use it from the event loop's thread only."""

    def __init__(self, folder: Path, limits: StoreLimits, sam_checkpoint: Path | None = None) -> None:
        self.limits, self._folder, self._sam_checkpoint = limits, folder, sam_checkpoint
        self._by_id: dict[str, ServerJob] = {}
        self._on_disk: set[ServerJob] = set()
        """Includes the jobs that were dropped while in use, and so still have their files."""

    def __iter__(self) -> Iterator[ServerJob]:
        return iter(list(self._by_id.values()))

    @property
    def stored_bytes(self) -> int:
        return sum(job.stored_bytes for job in self._on_disk)

    def find(self, job_id: str) -> ServerJob | None:
        """Looking a job up counts as hearing from its client."""
        if job := self._by_id.get(job_id):
            job.mark_client_seen()
        return job

    @contextmanager
    def open_upload(self, job_id: str, size: int) -> Iterator[ServerJob]:
        """Yield the job that an upload of `size` bytes belongs to, with space reserved. A failure drops the job.

        Uploads under one ID add to one job until it is queued. After that, an upload replaces it.
        """
        job = self.find(job_id)
        if job is None or job.is_queued or job.in_use:
            self.drop(job)
            job = self._add_job(job_id)
        with self.hold_files(job):
            try:
                self._reserve(job, size)
                yield job
            except BaseException:
                self.drop(job)
                raise

    @contextmanager
    def hold_files(self, job: ServerJob) -> Iterator[None]:
        """Keep the job's files until the block ends, even if it is dropped. Windows cannot delete an open file."""
        job.in_use = True
        try:
            yield
        finally:
            job.in_use = False
            if job.cancelled:
                self.drop(job)

    def drop(self, job: ServerJob | None) -> None:
        """Forget the job, cancel it if it has not finished, and delete its files."""
        if job is None:
            return
        self._by_id = {job_id: other for job_id, other in self._by_id.items() if other is not job}
        job.cancel()
        if not job.in_use:
            self._on_disk.discard(job)
            shutil.rmtree(job.folder, ignore_errors=True)

    def drop_abandoned(self) -> None:
        """Drop expired jobs, and the unfinished jobs of silent clients if a live client is waiting too."""
        unfinished = [job for job in self if job.is_queued and not job.ended.is_set()]
        silent = [job for job in self._list_silent() if job in unfinished]
        for job in self:
            if job.silent_seconds > self.limits.kept_seconds or (job in silent and len(silent) < len(unfinished)):
                self.drop(job)

    def _add_job(self, job_id: str) -> ServerJob:
        self._make_room(lambda: len(self._on_disk) < self.limits.jobs, f"it holds {self.limits.jobs} jobs")
        self._folder.mkdir(0o700, parents=True, exist_ok=True)  # systems clear their temporary folders now and then
        job = self._by_id[job_id] = ServerJob(self._folder / secrets.token_hex(8), self._sam_checkpoint)
        self._on_disk.add(job)
        return job

    def _reserve(self, job: ServerJob, size: int) -> None:
        most = self.limits.stored_bytes
        if job.stored_bytes + size > most:
            raise HTTPException(413, f"The job's videos are over {most >> 30} GB. Export them at a lower resolution.")
        self._make_room(lambda: self.stored_bytes + size <= most, "other jobs' videos fill its store")
        job.stored_bytes += size

    def _make_room(self, has_room: Callable[[], bool], cause: str) -> None:
        """Drop silent clients' jobs until `has_room()`, or else refuse the request."""
        for job in self._list_silent():
            if not has_room():
                self.drop(job)
        if not has_room():
            raise HTTPException(503, f"The engine is busy: {cause}. Try again in a minute.", {"Retry-After": "60"})

    def _list_silent(self) -> list[ServerJob]:
        """The jobs whose clients have been silent past the limit, the longest silence first."""
        silent = (job for job in self if job.silent_seconds > self.limits.patience_seconds)
        return sorted(silent, key=lambda job: -job.silent_seconds)
