"""What is saved with an armature, as `armature.surefoot_repair`."""

from collections.abc import Callable
from typing import Any

from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Action, Context, Object, PropertyGroup

from ...bake.anchors import SurefootAnchor
from ...ui.redrawing import redraw_editors

_OVERRIDABLE: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE"}}
_PLAIN: dict[str, Any] = {"options": set(), **_OVERRIDABLE}


def _make_frame_accessors(end: str) -> dict[str, Callable[..., Any]]:
    """Shows the stored row `end` as a frame of the scene, wherever the clip has been moved to."""

    def get(span: PropertyGroup) -> int:
        return _get_clip_frames(span).start + getattr(span, end)

    def put(span: PropertyGroup, frame: int) -> None:
        frames = _get_clip_frames(span)
        row = min(max(frame - frames.start, 0), len(frames) - 1)
        setattr(span, end, row)
        span.first_row, span.last_row = min(span.first_row, row), max(span.last_row, row)
        _keep_list(span, None)

    return {"get": get, "set": put}


def _get_clip_frames(span: PropertyGroup) -> range:
    return span.id_data.surefoot_repair.anchor.frames(span.id_data)


def _keep_list(span: PropertyGroup, context: Context | None) -> None:
    span.id_data.surefoot_repair.keep_list = True
    redraw_editors()


def _go_to_span(settings: PropertyGroup, context: Context) -> None:
    if 0 <= settings.active_span < len(settings.spans):
        context.scene.frame_current = settings.spans[settings.active_span].first
    redraw_editors()


class SurefootSpan(PropertyGroup):
    first_row: IntProperty(description="Counted from the clip's first frame", **_PLAIN)
    last_row: IntProperty(**_PLAIN)
    kind: StringProperty(description="What was found to be wrong; empty if the animator marked it", **_PLAIN)
    take: IntProperty(
        name="Take", description="The same take always gives the same repair", min=0, update=_keep_list, **_PLAIN
    )
    first: IntProperty(
        name="First", description="The first frame to repair", **_PLAIN, **_make_frame_accessors("first_row")
    )
    last: IntProperty(
        name="Last", description="The last frame to repair", **_PLAIN, **_make_frame_accessors("last_row")
    )


class SurefootRepair(PropertyGroup):
    spans: CollectionProperty(type=SurefootSpan, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
    active_span: IntProperty(name="Flawed Span", min=0, update=_go_to_span, **_PLAIN)
    keep_list: BoolProperty(
        name="Only These Spans",
        description="Repair the listed spans and no others. Otherwise each restore looks for flaws anew",
        **_PLAIN,
    )
    action: PointerProperty(description="The original that the spans belong to", type=Action, **_OVERRIDABLE)
    anchor: PointerProperty(type=SurefootAnchor, **_OVERRIDABLE)
    notes: StringProperty(description="From the last search for flaws, a line each", **_PLAIN)

    footage: StringProperty(description="The capture's camera, keypoints and masks: an npz, in base64", **_PLAIN)
    contents: StringProperty(description="What the footage holds, in words", **_PLAIN)
    found_video: StringProperty(description="The video that lay beside the capture", **_PLAIN)
    use_footage: BoolProperty(
        name="Use Footage", description="Check the motion against what the camera saw", default=True, **_PLAIN
    )
    video: StringProperty(
        name="Video",
        description="The whole video that the motion was captured from. Leave it empty for the one beside the capture",
        subtype="FILE_PATH",
        **_OVERRIDABLE,
    )


def attach() -> None:
    Object.surefoot_repair = PointerProperty(type=SurefootRepair, **_OVERRIDABLE)


def detach() -> None:
    del Object.surefoot_repair


CLASSES = (SurefootSpan, SurefootRepair)
