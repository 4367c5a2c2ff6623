"""A character's restore controls, `armature.surefoot_controls`, and the Quality, Controls and Locked Bones panels."""

from typing import Any, ClassVar

from bpy.props import BoolProperty, FloatProperty, PointerProperty
from bpy.types import Context, Object, Panel, PropertyGroup

from ..core.motion.skeleton import JOINT_NAMES
from ..core.options import Options
from ..rig.bone_map import format_bone
from ..ui.properties import OVERRIDABLE, SETTING
from ..ui.selection import require_armature
from ..ui.sidebar import RestoreSubpanel, SidebarPanel, draw_paragraph

_TRUNK = [joint for joint in JOINT_NAMES[1:] if "_" not in joint]
_LIMBS = ("collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")


class SurefootLocks(PropertyGroup):
    __annotations__ = {
        joint: BoolProperty(name=format_bone(joint), description="Keep this bone's own rotation", **SETTING)
        for joint in JOINT_NAMES[1:]
    }


class SurefootControls(PropertyGroup):
    closeness: FloatProperty(
        name="Closeness",
        description="At 1 the pose keeps as close to the performance as physics allows, and at 0 it gives way",
        subtype="FACTOR",
        default=Options.closeness,
        min=0,
        max=1,
        **SETTING,
    )
    slide: BoolProperty(
        name="Let Feet Slide", description="Feet keep to the floor but are not held, as in a moonwalk", **SETTING
    )
    in_place: BoolProperty(name="In Place", description="Take the travel out, as for a game's cycle", **SETTING)
    loop: BoolProperty(name="Loop", description="End on the first pose, and run smoothly into it", **SETTING)
    locked: PointerProperty(type=SurefootLocks, **OVERRIDABLE)

    def choices(self) -> dict[str, Any]:
        """Entries of `Options`."""
        locked = tuple(joint for joint in JOINT_NAMES[1:] if getattr(self.locked, joint))
        return {name: getattr(self, name) for name in ("closeness", "slide", "in_place", "loop")} | {"locked": locked}


class SUREFOOT_PT_quality(RestoreSubpanel, Panel):
    bl_label = "Quality"

    def draw_header_preset(self, context: Context) -> None:
        self.layout.label(text=f"{context.scene.surefoot.quality.capitalize()}  ")

    def draw(self, context: Context) -> None:
        settings = context.scene.surefoot
        self.layout.row().prop(settings, "quality", expand=True)
        if settings.quality == "BEST":
            self.layout.prop(settings, "budget_seconds")
            if not settings.budget_seconds:
                draw_paragraph(self.layout, context, "Up to 20 times the clip's length.", "TIME")


class SUREFOOT_PT_controls(RestoreSubpanel, Panel):
    bl_label = "Controls"

    def draw_header_preset(self, context: Context) -> None:
        """Counts the changed controls, so that the folded panel does not hide a forgotten one."""
        scene, usual = context.scene.surefoot, Options()
        choices = require_armature(context).surefoot_controls.choices()
        changed = sum(value != getattr(usual, name) for name, value in choices.items())
        if count := changed + scene.use_range + scene.sparse_keys:
            self.layout.label(text=f"{count} set  ")

    def draw(self, context: Context) -> None:
        layout, scene, controls = self.layout, context.scene.surefoot, require_armature(context).surefoot_controls
        layout.prop(controls, "closeness")
        column = layout.column(align=True)
        for name in ("slide", "in_place", "loop"):
            column.prop(controls, name)
        column.prop(scene, "use_range")
        if scene.use_range:
            ends = column.row(align=True)
            ends.prop(scene, "first_frame")
            ends.prop(scene, "last_frame")
            if controls.in_place or controls.loop:
                draw_paragraph(column, context, "In Place and Loop need the whole clip.", "ERROR")
        column.prop(scene, "sparse_keys")
        if scene.sparse_keys:
            column.prop(scene, "tolerance_mm")


class SUREFOOT_PT_locked(SidebarPanel, Panel):
    bl_label = "Locked Bones"
    bl_parent_id = SUREFOOT_PT_controls.__name__
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        controls = require_armature(context).surefoot_controls
        trunk = self.layout.column(align=True)
        for joint in reversed(_TRUNK):
            trunk.prop(controls.locked, joint, toggle=True)
        limbs = self.layout.column(align=True)
        for part in _LIMBS:
            row = limbs.row(align=True)
            for side in ("left", "right"):
                text = f"{format_bone(part)} {side[0].upper()}"
                row.prop(controls.locked, f"{side}_{part}", text=text, toggle=True)


def attach() -> None:
    Object.surefoot_controls = PointerProperty(type=SurefootControls, **OVERRIDABLE)


def detach() -> None:
    del Object.surefoot_controls


CLASSES = (SurefootLocks, SurefootControls, SUREFOOT_PT_quality, SUREFOOT_PT_controls, SUREFOOT_PT_locked)
