"""The panels for importing and restoring, and for the result."""

from collections.abc import Iterator

from bpy.types import Context, Panel, UILayout

from ..clip import selected_armature
from ..core.report import Report
from ..preferences import preferences
from ..takes.records import PUSHED, RESTORED
from ..takes.results import current_result, shown_result
from ..takes.take import report_of
from .file_operators import ExportMotion, ImportMotion
from .restore_operator import Restore, spans_in_words
from .show_operator import Show
from .sidebar import InSidebar, failure_of, job_button, paragraph


class SUREFOOT_PT_restore(InSidebar, Panel):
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
            paragraph(box, context, "Name the Python that runs the engine:", "INFO")
            box.prop(preferences(context), "engine_python", text="")

        job_button(layout, Restore.bl_idname, "PHYSICS")
        failure_of(layout, context, ImportMotion, ExportMotion, Restore, Show)


class SUREFOOT_PT_result(InSidebar, Panel):
    bl_label = "Result"

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = selected_armature(context)
        return bool(armature and (current_result(armature, RESTORED) or current_result(armature, PUSHED)))

    def draw(self, context: Context) -> None:
        armature = selected_armature(context)
        restored, pushed = current_result(armature, RESTORED), current_result(armature, PUSHED)
        switch = self.layout.row(align=True)
        for text, result in (("Original", None), (RESTORED, restored), (PUSHED, pushed)):
            if result or text == "Original":
                button = switch.operator(Show.bl_idname, text=text, depress=shown_result(armature) == result)
                button.restored, button.pushed = text == RESTORED, text == PUSHED
        if not restored or (pushed and shown_result(armature) == pushed):
            return

        report = report_of(restored)
        if report.physics:
            self.layout.prop(context.scene.surefoot, "show_physics")
        for text, icon in _summary(report):
            paragraph(self.layout, context, text, icon)
        _figures(self.layout.box(), report)


def _summary(report: Report) -> Iterator[tuple[str, str]]:
    """Each line with its icon."""
    yield from ((note, "INFO") for note in report.notes)
    if report.flaws:
        yield f"{spans_in_words(len(report.flaws), 'flawed span')} repaired.", "BRUSH_DATA"
    if physics := report.physics:
        yield f"{physics.simulated_share:.0%} of the frames were simulated.", "PHYSICS"
        if physics.helped_spans:
            yield f"{spans_in_words(len(physics.helped_spans))} needed help: see the timeline's markers.", "MARKER_HLT"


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


CLASSES = (SUREFOOT_PT_restore, SUREFOOT_PT_result)
