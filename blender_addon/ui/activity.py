"""What the panel says about work in progress, and about the last failure. None of it is saved or undone."""

from dataclasses import dataclass

from bpy.types import Operator

from ..core.errors import SurefootError
from ..steps import StepStatus
from .redrawing import SIDEBAR, redraw_panels


@dataclass
class JobActivity:
    status: StepStatus | None = None
    failure: str = ""
    job: str = ""
    """The operator that `status` belongs to."""
    failed_operator: type | None = None
    """The operator's class that `failure` came from."""

    has_enough: bool = False
    """The animator wants the running job to finish with what it has."""

    def show(self, status: StepStatus | None = None, failure: str = "") -> None:
        if (status, failure) == (self.status, self.failure):
            return
        self.status, self.failure = status, failure
        self.has_enough &= status is not None
        redraw_panels(SIDEBAR)


activity = JobActivity()


def refuse(operator: Operator, error: SurefootError) -> set[str]:
    """Ends `operator` with one line: in the panel for the animator, and as a RuntimeError for a script."""
    activity.failed_operator = type(operator)
    activity.show(activity.status, str(error))
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}
