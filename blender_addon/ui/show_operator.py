"""The switch between the original and the result."""

from typing import ClassVar

from bpy.props import BoolProperty
from bpy.types import Context, Operator

from ..clip import selected_armature
from ..core.errors import SurefootError
from ..takes.results import current_result
from ..takes.take import check_not_tweaking, hide_take, show_take
from .activity import refuse


class Show(Operator):
    """Switch between the original animation and the restored one"""

    bl_idname = "surefoot.show"
    bl_label = "Show Original or Restored"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}

    restored: BoolProperty(name="Restored")

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a character that has been restored")
        armature = selected_armature(context)
        return bool(armature and current_result(armature))

    def execute(self, context: Context) -> set[str]:
        armature = selected_armature(context)
        try:
            check_not_tweaking(armature)
        except SurefootError as error:
            return refuse(self, error)
        if self.restored:
            show_take(armature, current_result(armature))
        else:
            hide_take(armature)
        return {"FINISHED"}


CLASSES = (Show,)
