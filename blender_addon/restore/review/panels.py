"""The review as the Result panel shows it, and the Overrides panel."""

from typing import Any

from bpy.types import Context, Object, Panel, PropertyGroup, UILayout, UIList

from ...bake.takes import load_report
from ...core.report import Report, describe_verdict
from ...core.review import (
    ReviewSpan,
    describe_override,
    describe_span,
    judge_review,
    resolve_overrides,
)
from ...ui.selection import require_armature
from ...ui.sidebar import RestoreSubpanel, draw_column, draw_failure, draw_paragraph
from ..clip_spans import plays_clip
from ..incremental import find_partners
from .operators import (
    SUREFOOT_OT_add_override,
    SUREFOOT_OT_go_to_span,
    SUREFOOT_OT_other_reading,
    SUREFOOT_OT_remove_override,
)
from .overrides import get_active_span, list_override_spans, read_overrides, span_to_override
from .properties import SPANS_A_PAGE, count_pages

_ICONS = {"nothing to check": "CHECKMARK", "check": "QUESTION", "physics failed": "ERROR"}


def draw_review(layout: UILayout, context: Context, armature: Object, report: Report, frames: range) -> None:
    """`frames` are the scene's frames that the report counts."""
    review = report.review
    draw_paragraph(layout, context, describe_verdict(report), _ICONS[judge_review(review)])
    for partner, result in find_partners(armature, context.scene).items():
        if (theirs := load_report(result)).review:
            text = f"{partner.name}: {describe_verdict(theirs)}"
            draw_paragraph(layout, context, text, _ICONS[judge_review(theirs.review)])
    if report.physics and resolve_overrides(read_overrides(armature, frames)) != resolve_overrides(report.overrides):
        draw_paragraph(layout, context, "The overrides have changed. Restore again to apply them.", "FILE_REFRESH")
    if (pages := count_pages(context)) > 1:
        layout.prop(context.window_manager, "surefoot_review_page", text=f"Page (of {pages})")
    start = (context.window_manager.surefoot_review_page - 1) * SPANS_A_PAGE
    for index, span in enumerate(review[start : start + SPANS_A_PAGE], start):
        _draw_span(layout.box(), context, span, index, frames.start)


def _draw_span(box: UILayout, context: Context, span: ReviewSpan, index: int, first_frame: int) -> None:
    draw_paragraph(box, context, describe_span(span, first_frame))
    draw_paragraph(box, context, span.advice)
    buttons = box.column(align=True)
    going = buttons.row(align=True)
    going.alert, frame = span.failed, first_frame + span.first
    icon = _ICONS[judge_review([span])]
    going.operator(SUREFOOT_OT_go_to_span.bl_idname, text=f"Go to Frame {frame}", icon=icon).frame = frame
    if span.alternative:
        text = describe_override(span.alternative)
        buttons.operator(SUREFOOT_OT_other_reading.bl_idname, text=text, icon="ARROW_LEFTRIGHT").span = index


class SUREFOOT_UL_overrides(UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        span: PropertyGroup,
        icon: int,
        active_data: Any,
        active_property: str,
    ) -> None:
        layout.label(text=f"{span.first}-{span.last}  {describe_override(span_to_override(span))}", translate=False)

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        """Hides the overrides of the armature's other clips."""
        return [self.bitflag_filter_item * plays_clip(data.id_data, span) for span in data.spans], []


class SUREFOOT_PT_overrides(RestoreSubpanel, Panel):
    bl_label = "Overrides"

    def draw_header_preset(self, context: Context) -> None:
        if count := len(list_override_spans(require_armature(context))):
            self.layout.label(text=f"{count} set  ")

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, require_armature(context)
        editing = layout.row(align=True)
        editing.operator_menu_enum(SUREFOOT_OT_add_override.bl_idname, "kind", icon="ADD")
        editing.operator(SUREFOOT_OT_remove_override.bl_idname, text="", icon="REMOVE")
        if span := get_active_span(armature):
            settings = armature.surefoot_overrides
            layout.template_list(SUREFOOT_UL_overrides.__name__, "", settings, "spans", settings, "active_span", rows=2)
            layout.prop(span, "kind", text="")
            draw_column(layout, span, "first", "last", *["factor"] * (span.kind == "TIME_SCALE"))
        draw_failure(layout, context, SUREFOOT_OT_add_override)


CLASSES = (SUREFOOT_UL_overrides, SUREFOOT_PT_overrides)
