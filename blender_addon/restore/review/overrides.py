"""Reads an armature's list of overrides, and adds to it."""

from bpy.types import Object, PropertyGroup

from ...bake.records import add_entry
from ...bake.results import get_original
from ...core.review import Override
from ..clip_spans import get_chosen_span, list_playing_spans, move_rows


def list_override_spans(armature: Object) -> list[PropertyGroup]:
    """Those of the clip that the armature plays."""
    return list_playing_spans(armature.surefoot_overrides)


def get_active_span(armature: Object) -> PropertyGroup | None:
    return get_chosen_span(armature.surefoot_overrides)


def span_to_override(span: PropertyGroup, rows: tuple[int, int] | None = None) -> Override:
    factor = round(span.factor, 4) if span.kind == "TIME_SCALE" else 1.0  # Blender keeps only single precision
    first, last = rows or (span.first_row, span.last_row)
    return Override(first, last, span.kind.lower(), factor)


def read_overrides(armature: Object, frames: range) -> tuple[Override, ...]:
    """The parts of the overrides that lie in the scene's `frames`, counted from the first of those."""
    overrides = (
        span_to_override(span, move_rows(armature, span.anchor, span.first_row, span.last_row, frames))
        for span in list_override_spans(armature)
    )
    return tuple(override for override in overrides if override.first <= override.last)


def add_override(armature: Object, frames: range, override: Override) -> None:
    """It goes last, where it wins over the others. `override` counts from the first of the clip's `frames`."""
    settings = armature.surefoot_overrides
    span = add_entry(settings.spans)
    span.action, span.kind = get_original(armature), override.kind.upper()
    span.first_row, span.last_row = override.first, override.last
    if override.kind == "time_scale":
        span.factor = override.factor
    span.anchor.record(armature, frames)
    settings.active_span = len(settings.spans) - 1
