"""One job, from its first upload to its result. It lies on disk, and takes memory only while it runs."""

import asyncio
import logging
import time
from pathlib import Path

from ..core.errors import CancelledError, SurefootError
from ..core.files import write_atomically
from ..core.protocol import JobStatus, Order
from .orders import JobQuery, read_order
from .work import run_order

_log = logging.getLogger(__name__)


class ServerJob:
    """`read` and `run` are for other threads than the server's, which only sets `cancelled` and `has_enough` then."""

    def __init__(self, folder: Path, sam_checkpoint: Path | None = None) -> None:
        self.folder, self.order_path, self.result_path = folder, folder / "order", folder / "result"
        self.videos: dict[int, Path] = {}
        self.choices = JobQuery()
        self.stored_bytes = 0
        self.status = JobStatus("working", "Waiting for the engine", 0.0)
        self.is_ordered = self.in_use = self.cancelled = self.has_enough = False
        self.ended = asyncio.Event()
        self._sam_checkpoint = sam_checkpoint
        self.hear()

    def hear(self) -> None:
        """Its client is still there."""
        self._heard_at = time.monotonic()

    @property
    def silent_seconds(self) -> float:
        return time.monotonic() - self._heard_at

    def read(self) -> Order:
        with self.order_path.open("rb") as file:
            order = read_order(self.choices, file, self._sam_checkpoint)
        if any(person.needs_video and number not in self.videos for number, person in enumerate(order.people, 1)):
            raise SurefootError("No video was sent for this job. Send it first.")
        return order

    def run(self) -> None:
        try:
            self._progress("Loading the engine", 0.0)
            result = run_order(self.read(), self.videos, self._progress, lambda: self.has_enough)
            write_atomically(self.result_path, result)
            for path in (self.order_path, *self.videos.values()):
                path.unlink()
            self.stored_bytes, self.status = len(result), JobStatus("done", "Done", 1.0)
        except SurefootError as error:
            self._fail(str(error))
        except MemoryError:
            self._fail("The engine ran out of memory. Cut the clip into parts.")
        except Exception as error:  # a bug in one job must reach its client, and spare the next job
            _log.exception("A job failed")
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            self._fail(f"The engine failed ({cause}). Please report this with the engine's log.")

    def _fail(self, message: str) -> None:
        self.status = JobStatus("failed", self.status.stage, self.status.done, message)

    def _progress(self, stage: str, done: float) -> None:
        if self.cancelled:
            raise CancelledError("Cancelled.")
        self.status = JobStatus("working", stage, float(done))
