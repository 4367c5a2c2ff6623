"""The install in progress. It runs on a timer, because a modal operator would end with its window or file."""

from dataclasses import dataclass
from pathlib import Path

import bpy

from ...core.errors import CancelledError, SurefootError
from ...steps import Steps, StepStatus, run_to_end
from ...ui.redrawing import PREFERENCES, SIDEBAR, redraw_panels
from .messages import PREPARING, InstallRequest
from .process import InstallerProcess

_POLL_SECONDS = 0.25
_LOG_NAME = "surefoot_install.log"
_FIRST_STATUS = StepStatus(PREPARING, 0.0)


@dataclass
class InstallProgress:
    """What the panels show."""

    worker: InstallerProcess | None = None
    status: StepStatus = _FIRST_STATUS
    failure: str = ""


progress = InstallProgress()
_steps: list[Steps[None]] = []
"""The steps of at most one worker."""


def get_log_path() -> Path:
    return Path(bpy.app.tempdir, _LOG_NAME)


def start(request: InstallRequest) -> None:
    worker = InstallerProcess(request, get_log_path())
    progress.worker, progress.status, progress.failure = worker, _FIRST_STATUS, ""
    _steps.append(worker.steps())
    bpy.app.timers.register(_poll_worker, persistent=True)


def wait() -> None:
    """Blocks until the install ends. It is for scripts, during which timers do not fire."""
    try:
        run_to_end(_steps[0])
    finally:
        stop()


def stop() -> None:
    if bpy.app.timers.is_registered(_poll_worker):
        bpy.app.timers.unregister(_poll_worker)
    _end()


def _end() -> None:
    if progress.worker:
        progress.worker.cancel()
        progress.worker = None
        _steps.pop().close()
        redraw_panels(SIDEBAR, PREFERENCES)


def _poll_worker() -> float | None:
    try:
        status = next(_steps[0])
    except (StopIteration, CancelledError):
        _end()
        return None
    except (SurefootError, OSError) as error:
        progress.failure = str(error)
        _end()
        return None
    if status != progress.status:
        progress.status = status
        redraw_panels(SIDEBAR, PREFERENCES)
    return _POLL_SECONDS
