"""Starts, watches and stops a local engine process."""

import os
import re
import secrets
import shutil
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import SurefootError
from ..core.protocol import LISTENING, SCRATCH_PREFIX, TOKEN_VARIABLE
from ..core.system import explain_load_failure
from .installer.launching import make_module_arguments

_SECONDS_TO_END = 2


@dataclass(frozen=True)
class EngineSetup:
    """`paths` hold the engine and its libraries. Without any, `python` has them installed."""

    python: str
    paths: tuple[str, ...] = ()
    sam_checkpoint: str = ""
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def remedy(self) -> str:
        return "Install Surefoot's zip again." if self.paths else "Check Engine Python, in Surefoot's preferences."


class EngineProcess:
    """Starts `surefoot serve` and returns at once. If it cannot start, `check` raises with the reason."""

    first_stage = "Starting the engine"
    patience_seconds = 120.0
    """A virus scanner can delay the first start after an install this long."""
    retry_seconds = 1.0

    def __init__(self, setup: EngineSetup, log_path: Path) -> None:
        self.setup, self.log_path = setup, log_path
        self.token = secrets.token_urlsafe()
        self._port: int | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._known_cause: str | None = None
        try:
            self._process = self._start()
        except OSError as error:
            self._known_cause = f"Cannot start the engine with {setup.python} ({error.strerror}). {self.setup.remedy}"

    def _start(self) -> "subprocess.Popen[bytes]":
        # Blender's PYTHONHOME and PYTHONPATH describe its own interpreter, and would break another.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        # Not resolved: a virtual environment's interpreter is a link, and is known by the link's place.
        python = Path(shutil.which(self.setup.python) or self.setup.python).absolute()
        self.log_path.parent.mkdir(parents=True, exist_ok=True)
        serve = ["serve", "--port=0", "--until-stdin-closes", f"--log={self.log_path.absolute()}"]
        if self.setup.sam_checkpoint:
            serve.append(f"--sam-checkpoint={Path(self.setup.sam_checkpoint).absolute()}")
        environment["TMPDIR"] = str(self.log_path.parent)  # where `stop` finds what a killed engine leaves
        module = make_module_arguments("surefoot", self.setup.paths) if self.setup.paths else ["-m", "surefoot"]
        with self.log_path.open("wb") as log:
            return subprocess.Popen(
                [python, "-X", "utf8", "-X", "faulthandler", *module, *serve],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
                cwd=self.log_path.parent,  # `-m` imports from there, and Blender's folder could hold anything
                env={**environment, **self.setup.variables, TOKEN_VARIABLE: self.token},
                start_new_session=True,  # Ctrl+C in Blender's terminal is meant for Blender
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def port(self) -> int | None:
        """None until the engine takes connections."""
        if self._port is None and (found := re.search(re.escape(LISTENING) + r"(\d+)\s", self._read_log())):
            self._port = int(found[1])
        return self._port

    def check(self) -> None:
        if not self.is_running():
            raise SurefootError(self.explain_end())

    def give_up(self, cause: str) -> str:
        self._kill()
        return f"The engine does not answer ({cause}). Restore again to start a new one."

    def stop(self) -> None:
        """Kills the process, and deletes its temporary files and its log."""
        self._kill()
        with suppress(OSError):
            self.log_path.unlink()

    def _kill(self) -> None:
        if self._process is None:
            return
        stopped = "The engine was stopped. Restore again to start it."
        self._known_cause = stopped if self.is_running() else self.explain_end()
        self._process.kill()
        assert self._process.stdin
        self._process.stdin.close()  # also reaches the real interpreter behind a Windows environment's launcher
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_END)
        for folder in self.log_path.parent.glob(f"{SCRATCH_PREFIX}{self.port()}-*"):
            shutil.rmtree(folder, ignore_errors=True)

    def explain_end(self) -> str:
        """Why the process is not running, in one line."""
        if self._known_cause:
            return self._known_cause
        assert self._process
        code, lines = self._process.returncode, self._read_log().strip().splitlines()
        last_line = lines[-1].strip()[:200] if lines and LISTENING not in lines[-1] else f"exit code {code}"
        if code < 0:
            reason = signal.strsignal(-code)
            return f"The engine was ended by the system ({reason}). Restore again to start a new one."
        if advice := explain_load_failure(last_line):
            return advice
        if "No module named" in last_line:
            missing = last_line[last_line.index("No module") :]
            return f"{self.setup.python} cannot run the engine ({missing}). {self.setup.remedy}"
        if self.port() is None:
            return f"The engine did not start ({last_line}). {self.setup.remedy}"
        return f"The engine stopped ({last_line}). Restore again to start a new one."

    def _read_log(self) -> str:
        try:
            return self.log_path.read_text(encoding="utf-8", errors="replace")
        except FileNotFoundError:  # systems clear their temporary folders now and then
            return ""
