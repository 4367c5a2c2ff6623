"""The Bake button."""

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Operator

from ...drop import live
from ...drop.bake import bake_steps
from ...drop.rehearsal import Rehearsal
from ...steps import Steps
from ..job import Job


class Bake(Job, Operator):
    """Write the response to a new action for each character and projectile in it"""

    bl_idname = "surefoot.bake"
    bl_label = "Bake"

    extend: BoolProperty(
        name="Extend",
        description="Go on past the clip's end until the response is over",
        default=True,
        options={"SKIP_SAVE"},
    )
    seed: IntProperty(name="Take", description="Bake this take, and make it the scene's", min=0, options={"SKIP_SAVE"})

    def steps(self, context: Context) -> Steps[int]:
        preview = live.preview_of(context.scene)
        live.stop()
        seed = self.seed if self.properties.is_property_set("seed") else None
        return bake_steps(preview.rehearsal if preview else Rehearsal(context.scene), self.extend, seed)

    def tell(self, result: int) -> None:
        live.stop()
        if result:
            self.report({"INFO"}, f"Baked the response of {result} character{'s' * (result > 1)}.")
        else:
            self.report({"WARNING"}, "Nothing touches a character, so each keeps its clip.")


CLASSES = (Bake,)
