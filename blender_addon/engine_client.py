"""A restore on the engine, advanced a little at each poll."""

import json
import secrets
import time
from collections.abc import Generator
from contextlib import closing, suppress
from urllib.parse import urlencode

from .core.errors import CancelledError, SurefootError
from .core.motion.motion import Motion
from .core.protocol import JobStatus, pack_motion, unpack_restoration
from .core.report import Restoration
from .engine_process import EngineProcess
from .engine_request import EngineRequest

_START_SECONDS = 120
"""A first start after installing can spend long in a virus scanner."""
_DYING_SECONDS = 1.0
"""A dying process drops its connections a moment before the system reports its end."""


class RestoreJob:
    """`stage` and `done` (0 to 1) tell where it is."""

    def __init__(self, engine: EngineProcess, motion: Motion, floor_height: float) -> None:
        self.stage, self.done = "Starting the engine", 0.0
        self._engine = engine
        self._target = f"/jobs/{secrets.token_hex(8)}"  # named here, so it can be cancelled before the engine replies
        self._outcome: Restoration | SurefootError | None = None
        self._steps = self._run(motion, floor_height)

    def poll(self) -> Restoration | None:
        """None while it works. Raises `SurefootError` with the cause if the job fails or the engine ends."""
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

    def _run(self, motion: Motion, floor_height: float) -> Generator[None, None, Restoration]:
        try:
            yield from self._wait_for_start()
            self.stage = "Sending the motion"
            query = urlencode({"floor_height": floor_height})
            yield from self._ask("PUT", f"{self._target}?{query}", pack_motion(motion))
            while True:
                status = JobStatus(**json.loads((yield from self._ask("GET", self._target))))
                self.stage, self.done = status.stage, status.done
                if status.state != "working":
                    return unpack_restoration((yield from self._ask("GET", f"{self._target}/result")))
                yield
        except OSError as error:
            deadline = time.monotonic() + _DYING_SECONDS
            while time.monotonic() < deadline:
                self._check_engine()
                yield
            self._engine.stop()
            raise SurefootError(f"The engine does not answer ({error}). Restore again to start a new one.") from error

    def _wait_for_start(self) -> Generator[None, None, None]:
        deadline = time.monotonic() + _START_SECONDS
        self._check_engine()
        while self._engine.port() is None:
            if time.monotonic() > deadline:
                raise TimeoutError(f"no start in {_START_SECONDS} s")
            yield
            self._check_engine()

    def _ask(self, method: str, target: str, body: bytes = b"") -> Generator[None, None, bytes]:
        self._check_engine()
        port = self._engine.port()
        assert port
        with closing(EngineRequest(port, self._engine.token, method, target, body)) as request:
            while (reply := request.poll()) is None:
                yield
                self._check_engine()
        return reply

    def _check_engine(self) -> None:
        if not self._engine.is_running():
            raise SurefootError(self._engine.cause_of_end())
