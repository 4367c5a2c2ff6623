"""Keeps Restore and Bake on screen.

They are at the top of the sidebar, before anything that grows, and in the tool header, which does not scroll.
"""

import bpy
from bpy.types import Context, Header, Object, Panel, UILayout

from . import compat
from .bake.operators import SUREFOOT_OT_show
from .bake.records import PUSHED, RESTORED
from .bake.results import get_current_result, get_shown_result
from .engine.panels import draw_install_prompt
from .io.operators import SUREFOOT_OT_export_motion, SUREFOOT_OT_import_motion
from .push.operators import SUREFOOT_OT_bake
from .restore.metrics import SUREFOOT_OT_measure, draw_measured
from .restore.operators import SUREFOOT_OT_restore
from .restore.review.operators import SUREFOOT_OT_other_reading
from .retarget.operators import draw_source
from .ui.activity import activity
from .ui.selection import get_active_armature, get_selected_armatures
from .ui.sidebar import SidebarPanel, draw_failure, draw_job_button, draw_job_progress

_BAKE = "Bake Pushes"


class SUREFOOT_PT_restore(SidebarPanel, Panel):
    # A .blend keeps its panels' order by their names. Without a header, Surefoot's tab would come before Blender's own.
    bl_label = "Surefoot"

    def draw(self, context: Context) -> None:
        layout = self.layout
        files = layout.row(align=True)
        files.operator(SUREFOOT_OT_import_motion.bl_idname, text="Import", icon="IMPORT")
        files.operator(SUREFOOT_OT_export_motion.bl_idname, text="Export", icon="EXPORT")
        names = [armature.name for armature in get_selected_armatures(context)] or ["Select a character"]
        who = layout.split(factor=0.62)
        who.label(text=f"{len(names)} characters" if names[1:] else names[0], icon="ARMATURE_DATA", translate=False)
        who.operator(SUREFOOT_OT_measure.bl_idname)
        if not draw_job_progress(layout, SUREFOOT_OT_other_reading.bl_idname):
            draw_job_button(layout, SUREFOOT_OT_restore.bl_idname, "PHYSICS")
        if not draw_job_progress(layout, SUREFOOT_OT_bake.bl_idname):
            layout.operator(SUREFOOT_OT_bake.bl_idname, text=_BAKE, icon="KEYINGSET")
        if armature := get_active_armature(context):
            _draw_switch(layout, armature)
        draw_source(layout, context)
        draw_job_progress(layout, SUREFOOT_OT_import_motion.bl_idname, SUREFOOT_OT_export_motion.bl_idname)
        draw_install_prompt(layout, context)
        draw_failure(
            layout,
            context,
            *(SUREFOOT_OT_import_motion, SUREFOOT_OT_export_motion, SUREFOOT_OT_measure, SUREFOOT_OT_show),
            *(SUREFOOT_OT_restore, SUREFOOT_OT_other_reading, SUREFOOT_OT_bake),
        )
        draw_measured(layout, context)


def _draw_switch(layout: UILayout, armature: Object) -> None:
    results = {kind: result for kind in (RESTORED, PUSHED) if (result := get_current_result(armature, kind))}
    if not results:
        return
    switch = layout.row(align=True)
    for text, result in ({"Original": None} | results).items():
        button = switch.operator(SUREFOOT_OT_show.bl_idname, text=text, depress=get_shown_result(armature) == result)
        button.restored, button.pushed = text == RESTORED, text == PUSHED


def _draw_in_tool_header(header: Header, context: Context) -> None:
    """Only while the sidebar is open, and there is a character or a hit, so that other work is not cluttered."""
    if not (context.space_data.show_region_ui and (get_active_armature(context) or context.scene.surefoot.hits)):
        return
    row = header.layout.row(align=True)
    if activity.status:
        compat.draw_progress(row, activity.status.done, activity.status.stage)
        return
    row.operator(SUREFOOT_OT_restore.bl_idname, icon="PHYSICS")
    row.operator(SUREFOOT_OT_bake.bl_idname, text=_BAKE, icon="KEYINGSET")


def attach() -> None:
    bpy.types.VIEW3D_HT_tool_header.append(_draw_in_tool_header)


def detach() -> None:
    bpy.types.VIEW3D_HT_tool_header.remove(_draw_in_tool_header)


CLASSES = (SUREFOOT_PT_restore,)
