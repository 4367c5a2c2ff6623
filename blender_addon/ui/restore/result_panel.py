"""The panel that switches between the original and the results, and shows the report."""

from collections.abc import Iterator

from bpy.types import Context, Panel

from ...core.report import Report
from ...core.wording import image_shift_in_words, supports_in_words
from ...restore.supports import missing_supports
from ...selection import selected_armature
from ...takes.records import PUSHED, RESTORED
from ...takes.results import current_result, shown_result
from ...takes.take import report_of
from ..sidebar import InSidebar, paragraph
from .measuring import draw_figures
from .restore_operator import spans_in_words
from .show_operator import Show
from .support_operator import AddSupports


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
        if missing_supports(armature, context.scene):
            self.layout.operator(AddSupports.bl_idname, icon="MESH_CUBE")
        draw_figures(self.layout.box(), report.before, report.after)


def _summary(report: Report) -> Iterator[tuple[str, str]]:
    """Each line with its icon."""
    yield from ((note, "INFO") for note in report.notes)
    if report.flaws:
        yield f"{spans_in_words(len(report.flaws), 'flawed span')} repaired.", "BRUSH_DATA"
    if physics := report.physics:
        yield f"{physics.simulated_share:.0%} of the frames were simulated.", "PHYSICS"
        if physics.helped_spans:
            yield f"{spans_in_words(len(physics.helped_spans))} needed help: see the timeline's markers.", "MARKER_HLT"
    if report.image_shift_px is not None:
        yield image_shift_in_words(report.image_shift_px), "CAMERA_DATA"
    if report.supports:
        yield supports_in_words(report.supports), "MESH_CUBE"


CLASSES = (SUREFOOT_PT_result,)
