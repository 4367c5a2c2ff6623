"""The Result panel: the verdict on the restored action, and its figures in a panel that is folded away."""

from collections.abc import Iterator
from typing import ClassVar

from bpy.types import Context, Panel

from ..bake.records import RESTORED
from ..bake.results import get_current_result
from ..bake.takes import load_report
from ..core.report import Report, describe_image_shift, describe_supports
from ..core.review import describe_changes, format_span_count
from ..ui.selection import get_active_armature, require_armature
from ..ui.sidebar import SidebarPanel, draw_paragraph
from .metrics import draw_metrics
from .review.panels import draw_review
from .supports import SUREFOOT_OT_add_supports, list_missing_supports


class SUREFOOT_PT_result(SidebarPanel, Panel):
    bl_label = "Result"

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = get_active_armature(context)
        return bool(armature and get_current_result(armature, RESTORED))

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, require_armature(context)
        if not (result := get_current_result(armature, RESTORED)):
            return
        report = load_report(result)
        draw_review(layout, context, armature, report, result.surefoot.anchor.locate(armature))
        for text, icon in _summarise(report):
            draw_paragraph(layout, context, text, icon)
        if list_missing_supports(armature, context.scene):
            layout.operator(SUREFOOT_OT_add_supports.bl_idname, icon="MESH_CUBE")


class SUREFOOT_PT_figures(SidebarPanel, Panel):
    bl_label = "Figures"
    bl_parent_id = SUREFOOT_PT_result.__name__
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, report = self.layout, load_report(get_current_result(require_armature(context), RESTORED))
        draw_metrics(layout, report.before, report.after)
        if report.image_shift_px is not None:
            draw_paragraph(layout, context, describe_image_shift(report.image_shift_px), "CAMERA_DATA")
        if physics := report.physics:
            draw_paragraph(layout, context, f"{physics.simulated_share:.0%} of the frames were simulated.", "PHYSICS")
            layout.prop(context.scene.surefoot, "show_physics")


def _summarise(report: Report) -> Iterator[tuple[str, str]]:
    """What the restore did, a sentence and an icon at a time."""
    if report.changes:
        yield describe_changes(report.changes), "ORIENTATION_LOCAL"
    yield from ((note, "INFO") for note in report.notes)
    if report.flaws:
        yield f"{format_span_count(len(report.flaws), 'flawed span')} repaired.", "BRUSH_DATA"
    if report.supports:
        yield describe_supports(report.supports), "MESH_CUBE"


CLASSES = (SUREFOOT_PT_result, SUREFOOT_PT_figures)
