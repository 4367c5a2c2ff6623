"""One job, from its first upload to its result. While it waits behind others it is on disk, and takes no memory."""

import asyncio
import logging
import time
from pathlib import Path

from ..core.errors import CancelledError, SurefootError
from ..core.files import write_atomically
from ..core.progress import MakePreview
from ..core.protocol import JobStatus, Order
from .orders import JobQuery, read_order
from .work import run_order

_log = logging.getLogger(__name__)


class ServerJob:
    """`parse` and `run` run on other threads. Meanwhile the event loop's thread only cancels, or sets `has_enough`.

    videos: by person, counting from 1.
    stored_bytes: the disk space reserved for its uploads, or once it is done, the size of its result.
    parsed_order: kept from `parse` if the job is to run next, which saves parsing it again.
    make_preview: set from the end of the optimiser's work to the end of the job.
    is_queued: its order has arrived and is valid.
    in_use: its files are being written or read, and must not be deleted yet.
    """

    def __init__(self, folder: Path, sam_checkpoint: Path | None = None) -> None:
        self.folder, self.order_path, self.result_path = folder, folder / "order", folder / "result"
        self.videos: dict[int, Path] = {}
        self.query = JobQuery()
        self.parsed_order: Order | None = None
        self.make_preview: MakePreview | None = None
        self.stored_bytes = 0
        self.status = JobStatus("working", "Waiting for the engine", 0.0)
        self.is_queued = self.in_use = self.cancelled = self.has_enough = False
        self.ended = asyncio.Event()
        self._sam_checkpoint = sam_checkpoint
        self.mark_client_seen()

    def mark_client_seen(self) -> None:
        self._client_seen_at = time.monotonic()

    @property
    def silent_seconds(self) -> float:
        """How long its client has not been heard from."""
        return time.monotonic() - self._client_seen_at

    def cancel(self) -> None:
        """A running job stops at its next report of progress."""
        self.cancelled, self.parsed_order = True, None
        self.ended.set()

    def parse(self) -> Order:
        with self.order_path.open("rb") as file:
            order = read_order(self.query, file, self._sam_checkpoint)
        if any(person.needs_video and number not in self.videos for number, person in enumerate(order.people, 1)):
            raise SurefootError("No video was sent for this job. Send it first.")
        return order

    def run(self) -> None:
        """Never raises: any failure goes into `status`."""
        order, self.parsed_order = self.parsed_order, None
        try:
            self._progress("Loading the engine", 0.0)
            result = run_order(order or self.parse(), self.videos, self._progress, lambda: self.has_enough, self._offer)
            write_atomically(self.result_path, result)
            for path in (self.order_path, *self.videos.values()):
                path.unlink()
            self.stored_bytes, self.status = len(result), JobStatus("done", "Done", 1.0)
        except SurefootError as error:
            self._fail(str(error))
        except MemoryError:
            self._fail("The engine ran out of memory. Cut the clip into parts.")
        except Exception as error:  # a bug must be reported to this job's client, and must not stop the next job
            _log.exception("A job failed")
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            self._fail(f"The engine failed ({cause}). Please report this with the engine's log.")
        finally:
            self.make_preview = None  # it holds the optimiser's arrays

    def _offer(self, make_preview: MakePreview) -> None:
        self.make_preview = make_preview

    def _fail(self, message: str) -> None:
        self.status = JobStatus("failed", self.status.stage, self.status.done, message)

    def _progress(self, stage: str, done: float) -> None:
        if self.cancelled:
            raise CancelledError("Cancelled.")
        self.status = JobStatus("working", stage, float(done), has_preview=bool(self.make_preview))
