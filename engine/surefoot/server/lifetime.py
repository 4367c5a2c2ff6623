"""Ends the engine without leaving a process or a file behind, on a signal or when its parent dies."""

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
    """Makes `folder` for the engine's files, and installs the signal handlers that delete it.

    Create one only while holding `port`, because it deletes the folders of earlier engines on that port.
    """

    def __init__(self, port: int) -> None:
        prefix = f"{SCRATCH_PREFIX}{port}-"
        for left_by_killed_engine in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
            shutil.rmtree(left_by_killed_engine, ignore_errors=True)
        self.folder = Path(tempfile.mkdtemp(prefix=prefix))
        tempfile.tempdir = str(self.folder)  # so that the libraries' temporary files are deleted too
        for number in _ENDING_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores SIGHUP, and that must stay
                signal.signal(number, lambda *_: self.end())

    def end_with_stdin(self, log: Path | None) -> None:
        """End when standard input closes, as it does however the parent dies. Then delete the parent's `log` too."""
        # On Windows a pending read of descriptor 0 blocks the loading of scipy's libraries, so a copy is watched.
        pipe, null_device = os.dup(0), os.open(os.devnull, os.O_RDWR)
        os.dup2(null_device, 0)

        def watch() -> None:
            while os.read(pipe, 1024):
                pass
            if log:
                for output in (1, 2):  # Windows cannot delete an open file
                    os.dup2(null_device, output)
                with suppress(OSError):
                    log.unlink()
            self.end()

        threading.Thread(target=watch, daemon=True).start()

    def end(self) -> NoReturn:
        """Exit at once. Nobody will fetch a running job's result, and its thread cannot be stopped."""
        self.remove_files()
        os._exit(0)

    def remove_files(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
