"""The Restore Physics button, and the one that ends its best quality early."""

from typing import Any, ClassVar

from bpy.types import Context, Operator

from ..core.report import Report
from ..drop import live
from ..restoring import Restoring
from ..steps import Steps
from .activity import activity
from .job import Job


def spans_in_words(count: int, kind: str = "span") -> str:
    return f"{count or 'No'} {kind}{'' if count == 1 else 's'}"


class RestoreJob(Job):
    """A job that ends with a new restoration."""

    def tell(self, result: Report) -> None:
        live.stop()
        told = ["Physics restored."] if result.physics else []
        if result.flaws or not result.physics:
            told.append(f"{spans_in_words(len(result.flaws), 'flawed span')} repaired.")
        if result.physics and result.physics.helped_spans:
            told.append("Timeline markers show where it needed help.")
        self.report({"WARNING" if result.notes else "INFO"}, " ".join(told + result.notes))


class Restore(RestoreJob, Operator):
    """Repair the selected character's motion, make it physically possible, and bake it to a new action"""

    bl_idname = "surefoot.restore"
    bl_label = "Restore Physics"

    def steps(self, context: Context) -> Steps[Report]:
        return Restoring(context, enough=lambda: activity.has_enough).restore()


class Stop(Operator):
    """Stop improving, and bake the best result so far"""

    bl_idname = "surefoot.stop"
    bl_label = "Stop and Keep"
    bl_options: ClassVar = {"INTERNAL"}

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        return bool(activity.status and activity.status.stoppable and not activity.has_enough)

    def execute(self, context: Context) -> set[str]:
        activity.has_enough = True
        return {"FINISHED"}


CLASSES = (Restore, Stop)
