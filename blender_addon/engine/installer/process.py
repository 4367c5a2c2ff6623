"""Starts the installer's worker process, and follows its log."""

import subprocess
from pathlib import Path

from ...core.errors import CancelledError, SurefootError
from ...steps import Steps
from .log import InstallLog
from .messages import InstallRequest

# The add-on's own __init__ needs Blender, so the worker imports this package as a top-level one.
_START = "import sys; sys.path.append(sys.argv[1]); from installer.worker import main; main(sys.argv[2])"
# No PYTHONHOME, PYTHONPATH or site-packages, and no byte-code in the add-on's folder.
_FLAGS = ("-I", "-S", "-B", "-u", "-X", "utf8")


class InstallerProcess:
    """Starts the worker and returns at once."""

    def __init__(self, request: InstallRequest, log_path: Path) -> None:
        self.request, self._log_path, self.cancelled = request, log_path, False
        try:
            with log_path.open("wb") as log:
                self._process = subprocess.Popen(
                    [request.interpreter, *_FLAGS, "-c", _START, Path(__file__).parents[1], request.to_text()],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,  # it must outlive a Blender that is killed, to tidy up
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            raise SurefootError(
                f"Cannot start the installer ({error.strerror}: {error.filename}). Install Blender again."
            ) from error

    def steps(self) -> Steps[None]:
        """Reports progress until the worker has ended. Closing the generator cancels the install."""
        log, unfinished = InstallLog(), b""
        try:
            with self._log_path.open("rb") as file:
                while True:
                    code = self._process.poll()
                    *lines, unfinished = (unfinished + file.read()).split(b"\n")
                    for line in lines:
                        log.add(line.decode(errors="replace"))
                    if code is not None:
                        break
                    yield log.get_status()
            if code:
                raise (CancelledError("Cancelled.") if self.cancelled else SurefootError(log.explain_failure()))
        finally:
            self.cancel()

    def cancel(self) -> None:
        """Closes the worker's standard input. It then ends pip, and deletes the unfinished files."""
        assert self._process.stdin
        self.cancelled = True
        self._process.stdin.close()
