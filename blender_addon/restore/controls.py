"""A character's restore controls, `armature.surefoot_controls`, and the Quality, Controls and Locked Bones panels."""

from typing import Any, ClassVar

from bpy.props import BoolProperty, PointerProperty
from bpy.types import Context, Object, Panel, PropertyGroup

from ..core.motion.skeleton import JOINT_NAMES
from ..core.options import OPTION_SPECS
from ..rig.bone_map import format_bone
from ..ui.properties import OVERRIDABLE, SETTING, make_option_property, read_option_values
from ..ui.selection import require_armature
from ..ui.sidebar import RestoreSubpanel, SidebarPanel, draw_column, draw_paragraph

_LABELS = {"closeness": "Closeness", "slide": "Let Feet Slide", "in_place": "In Place", "loop": "Loop"}
"""The per-person options that are controls. An entry here gives one its property and its place in the panel."""

_TRUNK = [joint for joint in JOINT_NAMES[1:] if "_" not in joint]
_LIMBS = ("collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")


class SurefootLocks(PropertyGroup):
    __annotations__ = {
        joint: BoolProperty(name=format_bone(joint), description="Keep this bone's own rotation", **SETTING)
        for joint in JOINT_NAMES[1:]
    }


class SurefootControls(PropertyGroup):
    __annotations__ = {
        **{name: make_option_property(name, label, **SETTING) for name, label in _LABELS.items()},
        "locked": PointerProperty(type=SurefootLocks, **OVERRIDABLE),
    }

    def read_options(self) -> dict[str, Any]:
        """The character's own arguments for `Options`."""
        locked = tuple(joint for joint in JOINT_NAMES[1:] if getattr(self.locked, joint))
        return read_option_values(self) | {"locked": locked}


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
        scene, values = context.scene.surefoot, require_armature(context).surefoot_controls.read_options()
        changed = sum(value != OPTION_SPECS[name].default for name, value in values.items())
        if count := changed + scene.use_range + scene.sparse_keys:
            self.layout.label(text=f"{count} set  ")

    def draw(self, context: Context) -> None:
        layout, scene, controls = self.layout, context.scene.surefoot, require_armature(context).surefoot_controls
        check_boxes = [name for name in _LABELS if OPTION_SPECS[name].type is bool]
        for name in (name for name in _LABELS if name not in check_boxes):
            layout.prop(controls, name)
        column = layout.column(align=True)
        for name in check_boxes:
            column.prop(controls, name)
        column.prop(scene, "use_range")
        if scene.use_range:
            draw_column(column, scene, "first_frame", "last_frame")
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
