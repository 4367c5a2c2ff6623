"""The panel for importing and restoring."""

from bpy.types import Context, Panel

from ...selection import selected_armatures
from ..engine.boxes import draw_offer
from ..file_operators import ExportMotion, ImportMotion
from ..sidebar import InSidebar, failure_of, job_button, job_progress
from .measuring import Measure, draw_measured
from .restore_operator import Restore
from .show_operator import Show


class SUREFOOT_PT_restore(InSidebar, Panel):
    bl_label = "Restore"

    def draw(self, context: Context) -> None:
        layout = self.layout
        files = layout.row(align=True)
        files.operator(ImportMotion.bl_idname, text="Import", icon="IMPORT")
        files.operator(ExportMotion.bl_idname, text="Export", icon="EXPORT")
        job_progress(layout, ImportMotion.bl_idname, ExportMotion.bl_idname)

        names = [armature.name for armature in selected_armatures(context)] or ["Select a character"]
        who = layout.split(factor=0.62)
        who.label(text=f"{len(names)} characters" if names[1:] else names[0], icon="ARMATURE_DATA", translate=False)
        who.operator(Measure.bl_idname)
        draw_measured(layout, context)
        layout.prop(context.scene.surefoot, "floor_height")
        draw_offer(layout, context)

        job_button(layout, Restore.bl_idname, "PHYSICS")
        failure_of(layout, context, ImportMotion, ExportMotion, Measure, Restore, Show)


CLASSES = (SUREFOOT_PT_restore,)
