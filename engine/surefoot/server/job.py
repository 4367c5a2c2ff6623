"""One order, from waiting to its result."""

import logging
import time
from dataclasses import replace
from pathlib import Path

from ..core.errors import CancelledError, SurefootError
from ..core.motion.motion import Motion
from ..core.protocol import OWN_CHOICES, JobStatus, Order, Person, pack_findings, pack_restorations

_log = logging.getLogger(__name__)


class Job:
    """`videos`, by person, are its own copies, which it deletes. Set `cancelled` or `has_enough` from any thread."""

    def __init__(self, videos: dict[int, Path]) -> None:
        self.status = JobStatus("working", "Waiting for the engine", 0.0)
        self.result: bytes | None = None
        self.finished_at: float | None = None
        self.cancelled = self.has_enough = False
        self._videos = videos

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
        for video in self._videos.values():
            video.unlink(missing_ok=True)
        self.finished_at = time.monotonic()

    def _work(self, order: Order) -> bytes:
        self._progress("Loading the engine", 0.0)
        motions = [self._filmed(person, self._videos.get(number)) for number, person in enumerate(order.people, 1)]
        options = order.people[0].options
        if order.task == "find":
            from ..mcm.detection import find_flaws

            findings = find_flaws(motions[0], options, self._progress)
            return pack_findings(findings.flaws, findings.notes)
        from ..pipeline import restore_together

        own = (*OWN_CHOICES, "earlier")
        each = [{name: getattr(person.options, name) for name in own} for person in order.people]
        shared = {name: value for name, value in vars(options).items() if name not in own}
        return pack_restorations(
            restore_together(motions, each=each, progress=self._progress, enough=lambda: self.has_enough, **shared)
        )

    def _filmed(self, person: Person, video: Path | None) -> Motion:
        motion = person.motion
        if video and person.needs_video:
            from ..mcm.video.masks import require_video

            return require_video(motion, video, person.options, self._progress)
        return replace(motion, footage=replace(motion.footage, video=video)) if video and motion.footage else motion

    def _fail(self, message: str) -> None:
        self.status = JobStatus("failed", self.status.stage, self.status.done, message)

    def _progress(self, stage: str, done: float) -> None:
        if self.cancelled:
            raise CancelledError("Cancelled.")
        self.status = JobStatus("working", stage, float(done))
