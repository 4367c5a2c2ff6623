"""The running job's progress and the last error, as the panels show them. Neither is saved or undone."""

import time
from dataclasses import dataclass

from bpy.types import Operator

from ..core.errors import SurefootError
from ..steps import StepStatus
from .redrawing import SIDEBAR, TOOL_HEADER, redraw_panels

_PROGRESS_SECONDS = 0.25
"""The panels are redrawn for a job's progress at most this often."""


@dataclass
class JobActivity:
    status: StepStatus | None = None
    failure: str = ""
    job: str = ""
    """The `bl_idname` of the operator that `status` belongs to."""
    failed_operator: type | None = None
    """The class of the operator that `failure` came from."""

    has_enough: bool = False
    """The user has clicked Stop and Keep."""
    is_previewing: bool = False
    """The characters show a restore's preview."""
    _is_drawn: bool = True
    _drawn_at: float = 0.0

    def show(self, status: StepStatus | None = None, failure: str = "") -> None:
        self._is_drawn &= (status, failure) == (self.status, self.failure)
        may_wait = status and self.status and failure == self.failure
        self.status, self.failure = status, failure
        self.has_enough &= status is not None
        if not (self._is_drawn or (may_wait and time.monotonic() - self._drawn_at < _PROGRESS_SECONDS)):
            self._is_drawn, self._drawn_at = True, time.monotonic()
            redraw_panels(SIDEBAR, TOOL_HEADER)


activity = JobActivity()


def refuse(operator: Operator, error: SurefootError) -> set[str]:
    """Cancels `operator` with the error's message: the panel shows it, and a script gets a RuntimeError."""
    activity.failed_operator = type(operator)
    activity.show(activity.status, str(error))
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}
