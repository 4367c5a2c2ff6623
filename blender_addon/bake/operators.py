"""The operator that switches between the original and the results."""

from typing import ClassVar

from bpy.props import BoolProperty
from bpy.types import Context, Operator

from ..core.errors import SurefootError
from ..push.preview import live
from ..rig.checks import check_not_tweaking
from ..ui.activity import refuse
from ..ui.selection import require_armature
from .records import PUSHED, RESTORED, ResultKind
from .results import get_current_result
from .takes import hide_take, show_take


class SUREFOOT_OT_show(Operator):
    """Switch between the original animation, the restored one and the pushed one"""

    bl_idname = "surefoot.show"
    bl_label = "Show Original or Result"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}

    restored: BoolProperty(name="Restored", options={"SKIP_SAVE"})
    pushed: BoolProperty(name="Pushed", options={"SKIP_SAVE"})

    def execute(self, context: Context) -> set[str]:
        kind: ResultKind = PUSHED if self.pushed else RESTORED
        wants_result = self.pushed or self.restored
        try:
            armature = require_armature(context)
            check_not_tweaking(armature)
            result = get_current_result(armature, kind)
            if wants_result and not result:
                raise SurefootError(f"{armature.name} has not been {kind.lower()}.")
        except SurefootError as error:
            return refuse(self, error)
        live.stop()
        if wants_result:
            show_take(armature, result)
        else:
            hide_take(armature)
        return {"FINISHED"}


CLASSES = (SUREFOOT_OT_show,)
