"""The button that turns inferred steps and seats into objects."""

from typing import Any, ClassVar

from bpy.types import Context, Operator

from ...restore.supports import add_supports, missing_supports
from ...selection import selected_armatures


class AddSupports(Operator):
    """Add the steps and seats that the restore inferred to the scene, as colliders that you can edit"""

    bl_idname = "surefoot.add_supports"
    bl_label = "Add to Scene"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("Needs Object or Pose Mode, and a restored character whose supports are not in the scene")
        has_some = any(missing_supports(armature, context.scene) for armature in selected_armatures(context))
        return has_some and context.mode in ("OBJECT", "POSE")

    def execute(self, context: Context) -> set[str]:
        count = sum(len(add_supports(armature, context.scene)) for armature in selected_armatures(context))
        self.report({"INFO"}, f"Added {count} collider{'s' * (count > 1)}.")
        return {"FINISHED"}


CLASSES = (AddSupports,)
