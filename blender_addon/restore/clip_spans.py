"""Spans of frames that are stored in the .blend. Each belongs to one clip, and follows it along the timeline.

A span has `first_row` and `last_row`, counted from the clip's first frame. Its owner, which may be the span itself,
has the clip's `action` and an `anchor`.
"""

from collections.abc import Callable
from typing import Any

from bpy.props import IntProperty, PointerProperty
from bpy.types import Action, Context, Object, PropertyGroup, Scene

from ..bake.anchors import SurefootAnchor
from ..bake.results import get_original
from ..core.errors import SurefootError
from ..rig.animation.playback import list_playing_strips
from ..ui.properties import OVERRIDABLE, SETTING
from ..ui.redrawing import redraw_editors


def plays_clip(armature: Object, owner: PropertyGroup) -> bool:
    playing = [get_original(armature), *(strip.action for strip in list_playing_strips(armature))]
    return owner.anchor.count > 0 and owner.action in playing


def move_rows(armature: Object, anchor: SurefootAnchor, first: int, last: int, frames: range) -> tuple[int, int]:
    """Rows that count from `anchor`, as rows of the clip that now lies on `frames`. Outside it, the last is less."""
    shift = 0 if len(frames) == anchor.count else anchor.locate(armature).start - frames.start
    return max(first + shift, 0), min(last + shift, len(frames) - 1)


def choose_rows(operator: Any, scene: Scene, frames: range, start: int, length: int) -> tuple[int, int]:
    """A new span's rows: the operator's `first` and `last`, the preview range, or `length` frames from `start`."""
    given = operator.properties.is_property_set
    if scene.use_preview_range and not given("first"):
        first, last = scene.frame_preview_start, scene.frame_preview_end
    else:
        first = operator.first if given("first") else start
        last = operator.last if given("last") else first + length - 1
    first, last = max(first - frames.start, 0), min(last - frames.start, len(frames) - 1)
    if first > last:
        raise SurefootError(f"The span must lie in the clip. Go to a frame from {frames[0]} to {frames[-1]}.")
    return first, last


def make_frame_accessors(
    end: str,
    get_owner: Callable[[PropertyGroup], PropertyGroup],
    on_edit: Callable[[PropertyGroup], None] = redraw_editors,
) -> dict[str, Callable[..., Any]]:
    """A getter and a setter that show the stored row `end` as a frame of the scene, wherever the clip now lies."""

    def get(span: PropertyGroup) -> int:
        return get_owner(span).anchor.locate(span.id_data).start + getattr(span, end)

    def put(span: PropertyGroup, frame: int) -> None:
        frames = get_owner(span).anchor.locate(span.id_data)
        row = min(max(frame - frames.start, 0), len(frames) - 1)
        setattr(span, end, row)
        span.first_row, span.last_row = min(span.first_row, row), max(span.last_row, row)
        on_edit(span)

    return {"get": get, "set": put}


def go_to_active_span(settings: PropertyGroup, context: Context) -> None:
    """The `update` callback of a list's `active_span`."""
    if 0 <= settings.active_span < len(settings.spans):
        context.scene.frame_current = settings.spans[settings.active_span].first
    redraw_editors()


class ClipSpan:
    """The properties of a span that is its own owner."""

    action: PointerProperty(description="The original that it belongs to", type=Action, **OVERRIDABLE)
    anchor: PointerProperty(type=SurefootAnchor, **OVERRIDABLE)
    first_row: IntProperty(description="Counted from the clip's first frame", **SETTING)
    last_row: IntProperty(**SETTING)
    first: IntProperty(name="First", **SETTING, **make_frame_accessors("first_row", lambda span: span))
    last: IntProperty(name="Last", **SETTING, **make_frame_accessors("last_row", lambda span: span))


def list_playing_spans(settings: PropertyGroup) -> list[PropertyGroup]:
    """Those of the `spans` of an armature's `settings` that belong to the clip that it plays."""
    return [span for span in settings.spans if plays_clip(settings.id_data, span)]


def get_chosen_span(settings: PropertyGroup) -> PropertyGroup | None:
    """The list's active span or, if that belongs to another clip, the last one that plays."""
    spans = list_playing_spans(settings)
    chosen = settings.spans[settings.active_span] if settings.active_span < len(settings.spans) else None
    return chosen if chosen in spans else next(reversed(spans), None)
