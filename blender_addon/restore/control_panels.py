"""The animator's controls, folded away under the Restore button."""

from typing import ClassVar

from bpy.types import Context, Panel

from ..core.motion.skeleton import JOINT_NAMES
from ..core.options import Options
from ..rig.bone_map import format_bone
from ..ui.selection import require_armature
from ..ui.sidebar import SidebarPanel, draw_paragraph
from .flaws.panels import RestoreSubpanel

_TRUNK = [joint for joint in JOINT_NAMES[1:] if "_" not in joint]
_LIMBS = ("collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")


class SUREFOOT_PT_controls(RestoreSubpanel, Panel):
    bl_label = "Controls"

    def draw_header_preset(self, context: Context) -> None:
        """So that a folded panel cannot hide a choice that was forgotten."""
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


CLASSES = (SUREFOOT_PT_controls, SUREFOOT_PT_locked)
