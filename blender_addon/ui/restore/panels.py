"""The panel for importing and restoring."""

from bpy.types import Context, Panel

from ...preferences import preferences
from ...selection import selected_armatures
from ..file_operators import ExportMotion, ImportMotion
from ..sidebar import InSidebar, failure_of, job_button, paragraph
from .restore_operator import Restore
from .show_operator import Show


class SUREFOOT_PT_restore(InSidebar, Panel):
    bl_label = "Restore"

    def draw(self, context: Context) -> None:
        layout = self.layout
        files = layout.row(align=True)
        files.operator(ImportMotion.bl_idname, text="Import", icon="IMPORT")
        files.operator(ExportMotion.bl_idname, text="Export", icon="EXPORT")

        names = [armature.name for armature in selected_armatures(context)] or ["Select a character"]
        layout.label(text=f"{len(names)} characters" if names[1:] else names[0], icon="ARMATURE_DATA", translate=False)
        layout.prop(context.scene.surefoot, "floor_height")
        if not preferences(context).engine_python:
            box = layout.box()
            paragraph(box, context, "Name the Python that runs the engine:", "INFO")
            box.prop(preferences(context), "engine_python", text="")

        job_button(layout, Restore.bl_idname, "PHYSICS")
        failure_of(layout, context, ImportMotion, ExportMotion, Restore, Show)


CLASSES = (SUREFOOT_PT_restore,)
