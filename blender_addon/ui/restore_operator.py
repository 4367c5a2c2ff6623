"""The Restore Physics button."""

from bpy.types import Context, Operator

from ..core.report import Report
from ..drop import live
from ..restoring import restore_steps
from ..steps import Steps
from .job import Job


class Restore(Job, Operator):
    """Make the selected character's motion physically possible, and bake it to a new action"""

    bl_idname = "surefoot.restore"
    bl_label = "Restore Physics"

    def steps(self, context: Context) -> Steps[Report]:
        return restore_steps(context)

    def tell(self, result: Report) -> None:
        live.stop()
        needed_help = result.physics and result.physics.helped_spans
        helped = " Timeline markers show where it needed help." if needed_help else ""
        self.report({"INFO"}, f"Physics restored.{helped}")


CLASSES = (Restore,)
