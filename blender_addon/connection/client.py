"""A job on the engine, advanced a little at each poll."""

import io
import json
import secrets
import time
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlencode

from ..core.errors import CancelledError, SurefootError
from ..core.protocol import MOST_VIDEO_BYTES, VIDEO_TOO_LARGE, JobStatus, Order
from .process import EngineProcess
from .request import EngineRequest

_START_SECONDS = 120
"""A first start after installing can spend long in a virus scanner."""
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
    """`stage` and `done` (0 to 1) tell where it is. Set `has_enough` to have it finish with the best so far."""

    def __init__(self, engine: EngineProcess, order: Order) -> None:
        self.stage, self.done = "Starting the engine", 0.0
        self.has_enough = False
        self.notes: list[list[str]] = [[] for _ in order.people]
        self._engine = engine
        self._target = f"/jobs/{secrets.token_hex(8)}"  # named here, so it can be cancelled before the engine replies
        self._outcome: bytes | SurefootError | None = None
        self._steps = self._run(order)

    def poll(self) -> bytes | None:
        """The packed result, or None while it works. Raises `SurefootError` if the job fails or the engine ends."""
        if self._outcome is None:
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
        """Stop the work. The engine stays warm."""
        if self._outcome is not None:
            return
        self._outcome = CancelledError("Cancelled.")
        self._steps.close()
        if self._engine.port():
            with suppress(OSError, SurefootError):  # a dead engine has stopped the work too
                next(self._ask("DELETE", self._target), None)

    def _run(self, order: Order) -> Generator[None, None, bytes]:
        try:
            yield from self._wait_for_start()
            for index, person in enumerate(order.people):
                if person.motion.footage and person.motion.footage.video:
                    yield from self._send_video(index, person.motion.footage.video, person.needs_video)
            self.stage = "Sending the motion"
            body = io.BytesIO(order.body())
            yield from self._ask("PUT", f"{self._target}?{urlencode(order.query())}", body)
            while True:
                if self.has_enough:
                    yield from self._ask("POST", f"{self._target}/enough")
                status = JobStatus(**json.loads((yield from self._ask("GET", self._target))))
                self.stage, self.done = status.stage, status.done
                if status.state != "working":
                    return (yield from self._ask("GET", f"{self._target}/result"))
                yield
        except OSError as error:
            deadline = time.monotonic() + _DYING_SECONDS
            while time.monotonic() < deadline:
                self._check_engine()
                yield
            self._engine.stop()
            raise SurefootError(f"The engine does not answer ({error}). Restore again to start a new one.") from error

    def _send_video(self, index: int, path: Path, needed: bool) -> Generator[None, None, None]:
        self.stage = "Sending the video"
        try:
            with open_video(path) as file:
                yield from self._ask("PUT", f"{self._target}/video?person={index + 1}", file)
        except SurefootError as error:
            if needed:
                raise
            self.notes[index].append(f"The video was not used. {error}")

    def _wait_for_start(self) -> Generator[None, None, None]:
        deadline = time.monotonic() + _START_SECONDS
        self._check_engine()
        while self._engine.port() is None:
            if time.monotonic() > deadline:
                raise TimeoutError(f"no start in {_START_SECONDS} s")
            yield
            self._check_engine()

    def _ask(self, method: str, target: str, body: BinaryIO | None = None) -> Generator[None, None, bytes]:
        self._check_engine()
        port = self._engine.port()
        assert port
        with closing(EngineRequest(port, self._engine.token, method, target, body or io.BytesIO())) as request:
            while (reply := request.poll()) is None:
                yield
                self._check_engine()
        return reply

    def _check_engine(self) -> None:
        if not self._engine.is_running():
            raise SurefootError(self._engine.cause_of_end())
