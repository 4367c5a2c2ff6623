"""The button that turns inferred steps and seats into objects."""

from typing import Any, ClassVar

from bpy.types import Context, Operator

from ..ui.selection import get_selected_armatures
from .supports import add_supports, list_missing_supports


class SUREFOOT_OT_add_supports(Operator):
    """Add the steps and seats that the restore inferred to the scene, as colliders that you can edit"""

    bl_idname = "surefoot.add_supports"
    bl_label = "Add to Scene"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("Needs Object or Pose Mode, and a restored character whose supports are not in the scene")
        has_some = any(list_missing_supports(armature, context.scene) for armature in get_selected_armatures(context))
        return has_some and context.mode in ("OBJECT", "POSE")

    def execute(self, context: Context) -> set[str]:
        count = sum(len(add_supports(armature, context.scene)) for armature in get_selected_armatures(context))
        self.report({"INFO"}, f"Added {count} collider{'s' * (count > 1)}.")
        return {"FINISHED"}


CLASSES = (SUREFOOT_OT_add_supports,)
