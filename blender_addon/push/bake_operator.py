"""The Bake button."""

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Operator

from ..steps import Steps
from ..ui.stepped_operator import SteppedOperator
from .baking import bake_response
from .preview import live
from .simulation import SimulationCache


class SUREFOOT_OT_bake(SteppedOperator, Operator):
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
        preview = live.get_preview(context.scene)
        live.stop()
        seed = self.seed if self.properties.is_property_set("seed") else None
        return bake_response(preview.cache if preview else SimulationCache(context.scene), self.extend, seed)

    def report_result(self, result: int) -> None:
        live.stop()
        if result:
            self.report({"INFO"}, f"Baked the response of {result} character{'s' * (result > 1)}.")
        else:
            self.report({"WARNING"}, "Nothing touches a character, so each keeps its clip.")


CLASSES = (SUREFOOT_OT_bake,)
