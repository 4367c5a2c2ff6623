"""Draws the review and the overrides on the timeline."""

from bpy.types import Context, Object

from ...bake.records import RESTORED
from ...bake.results import get_current_result
from ...bake.takes import load_report
from ...core.review import abridge_cause, describe_override, name_span
from ...ui.timeline import draw_span
from .overrides import list_override_spans, span_to_override

_UNSURE_COLOUR, _FAILED_COLOUR, _OVERRIDE_COLOUR = (1.0, 0.8, 0.1), (1.0, 0.15, 0.15), (0.3, 0.6, 1.0)


def draw_review_spans(context: Context, armature: Object) -> None:
    for span in list_override_spans(armature):
        draw_span(context, span.first, span.last, _OVERRIDE_COLOUR, describe_override(span_to_override(span)))
    if (result := get_current_result(armature, RESTORED)) and (review := load_report(result).review):
        start = result.surefoot.anchor.locate(armature).start
        for span in review:
            colour = _FAILED_COLOUR if span.failed else _UNSURE_COLOUR
            draw_span(
                context,
                start + span.first,
                start + span.last,
                colour,
                f"{name_span(span)}: {abridge_cause(span)}",
                name_span(span),
            )
