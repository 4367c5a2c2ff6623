"""Runs one job on the engine without blocking Blender: each poll does a little of the work."""

import io
import json
import math
import secrets
import time
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlencode

from ..core.errors import CancelledError, SurefootError
from ..core.protocol import MOST_VIDEO_BYTES, VIDEO_TOO_LARGE, JobStatus, Order
from .endpoint import EngineEndpoint
from .request import EngineRequest

_WAIT_SECONDS = 0.1
"""The long poll's length: the engine delays its answer about a job's status this long, unless the job ends."""
_RETRY_PAUSE_SECONDS, _LATE_SECONDS = 0.25, 3.0
_PREVIEW_AFTER_SECONDS = 0.5
"""No preview is fetched earlier in a job. A short clip's result follows so soon that one would only delay it."""
_LOST = "Waiting for an answer"
_DYING_SECONDS = 1.0
"""A dying process drops its connections a moment before the system reports its end."""


def open_video(path: Path) -> BinaryIO:
    try:
        if not path.is_file():
            raise SurefootError(f"The video {path} is missing. Choose it again.")
        if path.stat().st_size > MOST_VIDEO_BYTES:
            raise SurefootError(VIDEO_TOO_LARGE)
        return path.open("rb")
    except OSError as error:
        raise SurefootError(f"Cannot open the video {path} ({error.strerror}). Choose it again.") from error


class EngineJob:
    """`stage` and `done` (0 to 1) are the job's progress.

    Set `has_enough` to finish early with the best result so far. With `wants_preview`, `preview` gets the packed
    preview if the job goes on for long enough after the optimiser.
    """

    def __init__(self, engine: EngineEndpoint, order: Order, wants_preview: bool = False) -> None:
        self.stage, self.done = engine.first_stage, 0.0
        self.has_enough = False
        self.notes: list[list[str]] = [[] for _ in order.people]
        self.preview: bytes | None = None
        self._preview_due = time.monotonic() + _PREVIEW_AFTER_SECONDS if wants_preview else math.inf
        self._preview_request: EngineRequest | None = None
        self._engine = engine
        self._target = f"/jobs/{secrets.token_hex(8)}"  # named here, so it can be cancelled before the engine replies
        self._outcome: bytes | SurefootError | None = None
        self._steps = self._run(order)

    def poll(self) -> bytes | None:
        """The packed result, or None while the job runs. Raises `SurefootError` if it fails or the engine ends."""
        if self._outcome is None:
            self._receive_preview()
            try:
                next(self._steps)
            except StopIteration as finished:
                self._outcome = finished.value
            except SurefootError as error:
                self._outcome = error
        if isinstance(self._outcome, SurefootError):
            raise self._outcome
        return self._outcome

    def cancel(self) -> None:
        """Stops the job. The engine keeps running."""
        if self._outcome is None:
            self._outcome = CancelledError("Cancelled.")
            self._steps.close()

    def _run(self, order: Order) -> Generator[None, None, bytes]:
        try:
            yield from self._wait_for_start()
            # Nothing is uploaded until the engine has shown its version and taken the token.
            yield from self._ask("GET", "/health", stage=self._engine.first_stage)
            try:
                yield from self._send(order)
                return (yield from self._wait_for_result())
            finally:
                self._close_preview_request()
                self._delete_job()
        except OSError as error:
            deadline = time.monotonic() + _DYING_SECONDS
            while time.monotonic() < deadline:
                self._engine.check()
                yield
            raise SurefootError(self._engine.give_up(error.strerror or str(error))) from error

    def _wait_for_start(self) -> Generator[None, None, None]:
        deadline = time.monotonic() + self._engine.patience_seconds
        self._engine.check()
        while self._engine.port() is None:
            if time.monotonic() > deadline:
                raise TimeoutError(f"no start in {self._engine.patience_seconds:.0f} s")
            yield
            self._engine.check()

    def _send(self, order: Order) -> Generator[None, None, None]:
        for index, person in enumerate(order.people):
            if not (path := person.motion.footage and person.motion.footage.video):
                continue
            try:
                video = open_video(path)
            except SurefootError as error:
                if person.needs_video:
                    raise
                self.notes[index].append(f"The video was not used. {error}")
                continue
            with video:
                yield from self._ask("PUT", f"{self._target}/video?person={index + 1}", video, "Sending the video")
        target = f"{self._target}?{urlencode(order.query())}"
        yield from self._ask("PUT", target, io.BytesIO(order.body()), "Sending the motion")

    def _wait_for_result(self) -> Generator[None, None, bytes]:
        while True:
            if self.has_enough:
                yield from self._ask_with_retries("POST", f"{self._target}/enough")
            status = JobStatus(
                **json.loads((yield from self._ask_with_retries("GET", f"{self._target}?wait={_WAIT_SECONDS}")))
            )
            self.stage, self.done = status.stage, status.done
            if status.state != "working":
                return (yield from self._ask_with_retries("GET", f"{self._target}/result", "Fetching the result"))
            if status.has_preview and time.monotonic() > self._preview_due:
                self._preview_due = math.inf
                with suppress(OSError):
                    self._preview_request = self._open_request("GET", f"{self._target}/preview")
            yield

    def _receive_preview(self) -> None:
        """It has a connection of its own, so the result never waits for it. If it fails, the job does without."""
        try:
            if self._preview_request and (packed := self._preview_request.poll()):
                self.preview = packed
                self._close_preview_request()
        except (OSError, SurefootError):
            self._close_preview_request()

    def _close_preview_request(self) -> None:
        if self._preview_request:
            self._preview_request.close()
        self._preview_request = None

    def _ask_with_retries(self, method: str, target: str, stage: str = "") -> Generator[None, None, bytes]:
        """Retries after a dropped connection, because the job goes on in the engine meanwhile."""
        deadline = math.inf
        while True:
            try:
                return (yield from self._ask(method, target, stage=stage))
            except OSError as error:
                failed_at = time.monotonic()
                deadline = min(deadline, failed_at + self._engine.retry_seconds)
                if failed_at >= deadline or isinstance(error, TimeoutError):
                    raise
            self.stage = _LOST
            while time.monotonic() < failed_at + _RETRY_PAUSE_SECONDS:
                yield

    def _ask(
        self, method: str, target: str, body: BinaryIO | None = None, stage: str = ""
    ) -> Generator[None, None, bytes]:
        with closing(self._open_request(method, target, body)) as request:
            while (reply := request.poll()) is None:
                if stage:
                    self.stage = f"{stage} ({request.share:.0%})" if 0 < request.share < 1 else stage
                elif request.silent_seconds > _LATE_SECONDS:
                    self.stage = _LOST
                yield
                self._engine.check()
        return reply

    def _delete_job(self) -> None:
        """Stops the job, or frees its result. It awaits no answer: the engine drops an abandoned job by itself."""
        with suppress(OSError, SurefootError):
            self._open_request("DELETE", self._target).close()

    def _open_request(self, method: str, target: str, body: BinaryIO | None = None) -> EngineRequest:
        self._engine.check()
        port = self._engine.port()
        assert port
        return EngineRequest(port, self._engine.token, method, target, body, self._engine.patience_seconds)
