"""The Surefoot tab of the 3D view's sidebar."""

import textwrap

from bpy.types import Context, Panel, UILayout

from .. import compat
from ..clip import selected_armature
from ..core.report import Report
from ..preferences import preferences
from ..takes.results import current_result, shown_result
from ..takes.take import report_of
from .activity import activity
from .file_operators import ExportMotion, ImportMotion
from .restore_operator import Restore
from .show_operator import Show

_CHARACTER_PIXELS, _MARGIN_PIXELS = 6.8, 75
"""At an interface scale of 1. Labels do not wrap by themselves."""


class _InSidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Surefoot"


class SUREFOOT_PT_restore(_InSidebar, Panel):
    bl_label = "Restore"

    def draw(self, context: Context) -> None:
        layout = self.layout
        files = layout.row(align=True)
        files.operator(ImportMotion.bl_idname, text="Import", icon="IMPORT")
        files.operator(ExportMotion.bl_idname, text="Export", icon="EXPORT")

        armature = selected_armature(context)
        layout.label(text=armature.name if armature else "Select a character", icon="ARMATURE_DATA", translate=False)
        layout.prop(context.scene.surefoot, "floor_height")
        if not preferences(context).engine_python:
            box = layout.box()
            _paragraph(box, context, "Name the Python that runs the engine:", "INFO")
            box.prop(preferences(context), "engine_python", text="")

        button = layout.column()
        button.scale_y = 1.6
        if activity.status:
            compat.draw_progress(button, activity.status.done, activity.status.stage)
            layout.label(text="Cancel", icon="EVENT_ESC")
        else:
            button.operator(Restore.bl_idname, icon="PHYSICS")
        if activity.failure:
            _paragraph(layout.box(), context, activity.failure, "ERROR")


class SUREFOOT_PT_result(_InSidebar, Panel):
    bl_label = "Result"

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = selected_armature(context)
        return bool(armature and current_result(armature))

    def draw(self, context: Context) -> None:
        armature = selected_armature(context)
        showing = shown_result(armature) is not None
        switch = self.layout.row(align=True)
        for text, restored in (("Original", False), ("Restored", True)):
            switch.operator(Show.bl_idname, text=text, depress=showing == restored).restored = restored

        report = report_of(current_result(armature))
        _figures(self.layout.box(), report)
        _paragraph(self.layout, context, f"{report.simulated_share:.0%} of the frames were simulated.", "PHYSICS")
        if count := len(report.helped_spans):
            spans = "1 span" if count == 1 else f"{count} spans"
            _paragraph(self.layout, context, f"{spans} needed help: see the timeline's markers.", "MARKER_HLT")


def _figures(layout: UILayout, report: Report) -> None:
    """Two lines for each, because the sidebar opens too narrow for a table."""
    after = report.after.in_words()
    for label, before in report.before.in_words().items():
        figure = layout.column(align=True)
        figure.scale_y = 0.8
        name = figure.row()
        name.active = False
        name.label(text=label)
        figure.label(text=f"{before}  \N{RIGHTWARDS ARROW}  {after[label]}", translate=False)


def _paragraph(layout: UILayout, context: Context, text: str, icon: str) -> None:
    width = (context.region.width / context.preferences.system.ui_scale - _MARGIN_PIXELS) / _CHARACTER_PIXELS
    column = layout.column(align=True)
    column.scale_y = 0.85
    for number, line in enumerate(textwrap.wrap(text, max(int(width), 12))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


CLASSES = (SUREFOOT_PT_restore, SUREFOOT_PT_result)
