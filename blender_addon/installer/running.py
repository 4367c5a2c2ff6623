"""The install in progress. It takes minutes, so it is no modal operator: those end with their window or file."""

from dataclasses import dataclass
from pathlib import Path

import bpy

from ..core.errors import CancelledError, SurefootError
from ..redrawing import PREFERENCES, SIDEBAR, redraw_panels
from ..steps import Status, Steps, finish
from .messages import PREPARING, Order
from .process import WorkerProcess

_POLL_SECONDS = 0.25
_LOG_NAME = "surefoot_install.log"
_FIRST_STATUS = Status(PREPARING, 0.0)


@dataclass
class Progress:
    """What the panels show."""

    worker: WorkerProcess | None = None
    status: Status = _FIRST_STATUS
    failure: str = ""


progress = Progress()
_steps: list[Steps[None]] = []
"""At most one."""


def log_path() -> Path:
    return Path(bpy.app.tempdir, _LOG_NAME)


def start(order: Order) -> None:
    worker = WorkerProcess(order, log_path())
    progress.worker, progress.status, progress.failure = worker, _FIRST_STATUS, ""
    _steps.append(worker.steps())
    bpy.app.timers.register(_follow, persistent=True)


def wait() -> None:
    """For a script, during which timers do not fire."""
    try:
        finish(_steps[0])
    finally:
        stop()


def stop() -> None:
    if bpy.app.timers.is_registered(_follow):
        bpy.app.timers.unregister(_follow)
    _end()


def _end() -> None:
    if progress.worker:
        progress.worker.cancel()
        progress.worker = None
        _steps.pop().close()
        redraw_panels(SIDEBAR, PREFERENCES)


def _follow() -> float | None:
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
