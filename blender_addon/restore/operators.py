"""The Restore Physics operator, and Stop and Keep, which ends a restore at the best quality early."""

from typing import Any, ClassVar

from bpy.types import Context, Operator

from ..core.report import Report, describe_verdict
from ..core.review import format_span_count
from ..push.preview import live
from ..steps import Steps
from ..ui.activity import activity
from ..ui.stepped_operator import SteppedOperator
from .run import restore_selected


class RestoreOperator(SteppedOperator):
    """An operator whose steps end with new restored results."""

    def report_result(self, result: list[Report]) -> None:
        live.stop()
        review = [span for report in result for span in report.review]
        flaws, has_physics = sum(len(report.flaws) for report in result), any(report.physics for report in result)
        sentences = [f"{len(result)} characters:"] * (len(result) > 1) + [describe_verdict(*result)]
        if review:
            sentences.append("The Result panel and the timeline show where.")
        if flaws or not has_physics:
            sentences.append(f"{format_span_count(flaws, 'flawed span')} repaired.")
        notes = list(dict.fromkeys(note for report in result for note in report.notes))
        self.report({"WARNING" if review or notes else "INFO"}, " ".join(sentences + notes))


class SUREFOOT_OT_restore(RestoreOperator, Operator):
    """Repair the selected characters' motion, make it physically possible, and bake it to a new action"""

    bl_idname = "surefoot.restore"
    bl_label = "Restore Physics"

    def steps(self, context: Context) -> Steps[list[Report]]:
        return restore_selected(context, lambda: activity.has_enough)


class SUREFOOT_OT_stop(Operator):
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


CLASSES = (SUREFOOT_OT_restore, SUREFOOT_OT_stop)
