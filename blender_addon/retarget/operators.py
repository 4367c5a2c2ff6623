"""The Retarget operator, and the source field that goes with it."""

from bpy.props import PointerProperty, StringProperty
from bpy.types import Context, Object, Operator, Scene, UILayout

from ..core.errors import SurefootError
from ..core.report import Report
from ..restore.operators import RestoreOperator
from ..rig.animation.playback import find_keyed_frames
from ..steps import Steps
from ..ui.activity import activity
from ..ui.selection import find_armature, get_active_armature, get_selected_armatures, require_armature
from ..ui.sidebar import draw_failure, draw_job_progress
from .run import retarget


class SUREFOOT_OT_retarget(RestoreOperator, Operator):
    """Put the source's motion on the selected character, as a new action, and restore it on that character's body"""

    bl_idname = "surefoot.retarget"
    bl_label = "Retarget"

    source: StringProperty(
        name="Source", description="The armature to take the motion from. Empty for the panel's", options={"SKIP_SAVE"}
    )

    def steps(self, context: Context) -> Steps[list[Report]]:
        target = require_armature(context)
        return retarget(context, _choose_source(context, self.source, target), target, lambda: activity.has_enough)


def _choose_source(context: Context, name: str, target: Object) -> Object:
    """The named armature, the panel's, another selected one, or the only other one that is animated."""
    scene = context.scene
    if name := name or (scene.surefoot_source.name if scene.surefoot_source else ""):
        if (source := find_armature(scene.objects.get(name))) is None:
            raise SurefootError(f"The scene has no armature named {name}. Choose the source in the panel.")
        return source
    others = (obj for obj in scene.objects if obj.type == "ARMATURE" and obj != target)
    candidates = get_selected_armatures(context)[1:] or [obj for obj in others if find_keyed_frames(obj, ("",))]
    if len(candidates) != 1:
        found = "Several armatures are" if candidates else "No other armature is"
        raise SurefootError(f"{found} animated. Choose the source in the panel, or import a capture.")
    return candidates[0]


def draw_source(layout: UILayout, context: Context) -> None:
    """The source field and the button, while a character is selected and the scene has another."""
    target = get_active_armature(context)
    if not (target and any(obj.type == "ARMATURE" and obj != target for obj in context.scene.objects)):
        return
    if not draw_job_progress(layout, SUREFOOT_OT_retarget.bl_idname):
        column = layout.column(align=True)
        column.prop(context.scene, "surefoot_source", text="From")
        column.operator(SUREFOOT_OT_retarget.bl_idname, icon="CON_ARMATURE")
    draw_failure(layout, context, SUREFOOT_OT_retarget)


def attach() -> None:
    Scene.surefoot_source = PointerProperty(
        name="Source",
        description="The armature whose motion Retarget puts on the selected character",
        type=Object,
        poll=lambda scene, obj: obj.type == "ARMATURE" and obj.name in scene.objects,
    )


def detach() -> None:
    del Scene.surefoot_source


CLASSES = (SUREFOOT_OT_retarget,)
