"""One order, from waiting to its result."""

import logging
import time
from dataclasses import replace
from pathlib import Path

from ..core.errors import CancelledError, SurefootError
from ..core.protocol import JobStatus, Order, pack_findings, pack_restoration

_log = logging.getLogger(__name__)


class Job:
    """`video` is the job's own copy, which it deletes. Set `cancelled` or `has_enough` from any thread."""

    def __init__(self, video: Path | None = None) -> None:
        self.status = JobStatus("working", "Waiting for the engine", 0.0)
        self.result: bytes | None = None
        self.finished_at: float | None = None
        self.cancelled = self.has_enough = False
        self._video = video

    def run(self, order: Order) -> None:
        try:
            self.result = self._work(order)
            self.status = JobStatus("done", "Done", 1.0)
        except SurefootError as error:
            self._fail(str(error))
        except Exception as error:  # a bug in one job must reach its client, and spare the next job
            _log.exception("A job failed")
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            self._fail(f"The engine failed ({cause}). Please report this with the engine's log.")
        if self._video:
            self._video.unlink(missing_ok=True)
        self.finished_at = time.monotonic()

    def _work(self, order: Order) -> bytes:
        motion, options = order.motion, order.options
        self._progress("Loading the engine", 0.0)
        if self._video and order.needs_video:
            from ..mcm.video.masks import require_video

            motion = require_video(motion, self._video, options, self._progress)
        elif self._video and motion.footage:
            motion = replace(motion, footage=replace(motion.footage, video=self._video))
        if order.task == "find":
            from ..mcm.detection import find_flaws

            findings = find_flaws(motion, options, self._progress)
            return pack_findings(findings.flaws, findings.notes)
        from ..pipeline import restore

        restoration = restore(motion, progress=self._progress, enough=lambda: self.has_enough, **vars(options))
        return pack_restoration(restoration)

    def _fail(self, message: str) -> None:
        self.status = JobStatus("failed", self.status.stage, self.status.done, message)

    def _progress(self, stage: str, done: float) -> None:
        if self.cancelled:
            raise CancelledError("Cancelled.")
        self.status = JobStatus("working", stage, float(done))
