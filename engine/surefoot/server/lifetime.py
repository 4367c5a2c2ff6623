"""The engine's end: however it comes, no process and no file is left."""

import os
import shutil
import signal
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ..core.protocol import SCRATCH_PREFIX

_ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


class EngineLifetime:
    """`folder` is for the engine's files. Only the holder of `port` may make one."""

    def __init__(self, port: int) -> None:
        prefix = f"{SCRATCH_PREFIX}{port}-"
        for left_by_killed_engine in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
            shutil.rmtree(left_by_killed_engine, ignore_errors=True)
        self.folder = Path(tempfile.mkdtemp(prefix=prefix))
        tempfile.tempdir = str(self.folder)  # for what the libraries leave
        for number in _ENDING_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, lambda *_: self.end())

    def end_with_stdin(self, log: Path | None) -> None:
        """The system closes a parent's end of the pipe however the parent dies. It cannot delete its `log` then."""
        # On Windows a pending read of descriptor 0 blocks the loading of scipy's libraries, so a copy is watched.
        pipe, nowhere = os.dup(0), os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)

        def watch() -> None:
            while os.read(pipe, 1024):
                pass
            if log:
                for output in (1, 2):  # Windows cannot delete an open file
                    os.dup2(nowhere, output)
                with suppress(OSError):
                    log.unlink()
            self.end()

        threading.Thread(target=watch, daemon=True).start()

    def end(self) -> NoReturn:
        """At once: a running job is of use to nobody, and a thread cannot be stopped."""
        self.remove_files()
        os._exit(0)

    def remove_files(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
