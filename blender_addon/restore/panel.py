"""The Restore panel, which also has the buttons for import, export and measuring."""

from bpy.types import Context, Panel

from ..bake.operators import SUREFOOT_OT_show
from ..engine.panels import draw_install_prompt
from ..io.operators import SUREFOOT_OT_export_motion, SUREFOOT_OT_import_motion
from ..ui.selection import get_selected_armatures
from ..ui.sidebar import SidebarPanel, draw_failure, draw_job_button, draw_job_progress
from .metrics import SUREFOOT_OT_measure, draw_measured
from .operators import SUREFOOT_OT_restore


class SUREFOOT_PT_restore(SidebarPanel, Panel):
    bl_label = "Restore"

    def draw(self, context: Context) -> None:
        layout = self.layout
        files = layout.row(align=True)
        files.operator(SUREFOOT_OT_import_motion.bl_idname, text="Import", icon="IMPORT")
        files.operator(SUREFOOT_OT_export_motion.bl_idname, text="Export", icon="EXPORT")
        draw_job_progress(layout, SUREFOOT_OT_import_motion.bl_idname, SUREFOOT_OT_export_motion.bl_idname)

        names = [armature.name for armature in get_selected_armatures(context)] or ["Select a character"]
        who = layout.split(factor=0.62)
        who.label(text=f"{len(names)} characters" if names[1:] else names[0], icon="ARMATURE_DATA", translate=False)
        who.operator(SUREFOOT_OT_measure.bl_idname)
        draw_measured(layout, context)
        layout.prop(context.scene.surefoot, "floor_height")
        draw_install_prompt(layout, context)

        draw_job_button(layout, SUREFOOT_OT_restore.bl_idname, "PHYSICS")
        draw_failure(
            layout,
            context,
            SUREFOOT_OT_import_motion,
            SUREFOOT_OT_export_motion,
            SUREFOOT_OT_measure,
            SUREFOOT_OT_restore,
            SUREFOOT_OT_show,
        )


CLASSES = (SUREFOOT_PT_restore,)
