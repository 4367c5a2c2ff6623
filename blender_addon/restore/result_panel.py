"""The panel that switches between the original and the results, and shows the report."""

from collections.abc import Iterator

from bpy.types import Context, Panel

from ..bake.operators import SUREFOOT_OT_show
from ..bake.records import PUSHED, RESTORED
from ..bake.results import get_current_result, get_shown_result
from ..bake.takes import load_report
from ..core.report import Report, describe_image_shift, describe_supports
from ..ui.selection import get_active_armature
from ..ui.sidebar import SidebarPanel, draw_paragraph
from .metrics import draw_metrics
from .operators import format_span_count
from .supports import SUREFOOT_OT_add_supports, list_missing_supports


class SUREFOOT_PT_result(SidebarPanel, Panel):
    bl_label = "Result"

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = get_active_armature(context)
        return bool(armature and (get_current_result(armature, RESTORED) or get_current_result(armature, PUSHED)))

    def draw(self, context: Context) -> None:
        armature = get_active_armature(context)
        restored, pushed = get_current_result(armature, RESTORED), get_current_result(armature, PUSHED)
        switch = self.layout.row(align=True)
        for text, result in (("Original", None), (RESTORED, restored), (PUSHED, pushed)):
            if result or text == "Original":
                button = switch.operator(
                    SUREFOOT_OT_show.bl_idname, text=text, depress=get_shown_result(armature) == result
                )
                button.restored, button.pushed = text == RESTORED, text == PUSHED
        if not restored or (pushed and get_shown_result(armature) == pushed):
            return

        report = load_report(restored)
        if report.physics:
            self.layout.prop(context.scene.surefoot, "show_physics")
        for text, icon in _summarise(report):
            draw_paragraph(self.layout, context, text, icon)
        if list_missing_supports(armature, context.scene):
            self.layout.operator(SUREFOOT_OT_add_supports.bl_idname, icon="MESH_CUBE")
        draw_metrics(self.layout.box(), report.before, report.after)


def _summarise(report: Report) -> Iterator[tuple[str, str]]:
    """The report's lines, each with its icon."""
    yield from ((note, "INFO") for note in report.notes)
    if report.flaws:
        yield f"{format_span_count(len(report.flaws), 'flawed span')} repaired.", "BRUSH_DATA"
    if physics := report.physics:
        yield f"{physics.simulated_share:.0%} of the frames were simulated.", "PHYSICS"
        if physics.helped_spans:
            yield (
                f"{format_span_count(len(physics.helped_spans))} needed help: see the timeline's markers.",
                "MARKER_HLT",
            )
    if report.image_shift_px is not None:
        yield describe_image_shift(report.image_shift_px), "CAMERA_DATA"
    if report.supports:
        yield describe_supports(report.supports), "MESH_CUBE"


CLASSES = (SUREFOOT_PT_result,)
