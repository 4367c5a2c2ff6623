"""The running job's progress and the last error, as the panels show them. Neither is saved or undone."""

from dataclasses import dataclass

from bpy.types import Operator

from ..core.errors import SurefootError
from ..steps import StepStatus
from .redrawing import SIDEBAR, TOOL_HEADER, redraw_panels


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

    def show(self, status: StepStatus | None = None, failure: str = "") -> None:
        if (status, failure) == (self.status, self.failure):
            return
        self.status, self.failure = status, failure
        self.has_enough &= status is not None
        redraw_panels(SIDEBAR, TOOL_HEADER)


activity = JobActivity()


def refuse(operator: Operator, error: SurefootError) -> set[str]:
    """Cancels `operator` with the error's message: the panel shows it, and a script gets a RuntimeError."""
    activity.failed_operator = type(operator)
    activity.show(activity.status, str(error))
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}
