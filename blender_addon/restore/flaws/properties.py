"""An armature's flawed spans and footage: `armature.surefoot_repair`."""

from collections.abc import Callable
from typing import Any

from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Action, Context, Object, PropertyGroup

from ...bake.anchors import SurefootAnchor
from ...ui.properties import OVERRIDABLE, SETTING
from ...ui.redrawing import redraw_editors
from ..clip_spans import go_to_active_span, make_frame_accessors


def _keep_list(span: PropertyGroup, context: Context | None = None) -> None:
    span.id_data.surefoot_repair.keep_list = True
    redraw_editors()


def _make_frame_accessors(end: str) -> dict[str, Callable[..., Any]]:
    return make_frame_accessors(end, lambda span: span.id_data.surefoot_repair, _keep_list)


class SurefootSpan(PropertyGroup):
    first_row: IntProperty(description="Counted from the clip's first frame", **SETTING)
    last_row: IntProperty(**SETTING)
    kind: StringProperty(description="What was found to be wrong; empty if the animator marked it", **SETTING)
    take: IntProperty(
        name="Take", description="The same take always gives the same repair", min=0, update=_keep_list, **SETTING
    )
    first: IntProperty(
        name="First", description="The first frame to repair", **SETTING, **_make_frame_accessors("first_row")
    )
    last: IntProperty(
        name="Last", description="The last frame to repair", **SETTING, **_make_frame_accessors("last_row")
    )


class SurefootRepair(PropertyGroup):
    spans: CollectionProperty(type=SurefootSpan, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
    active_span: IntProperty(name="Flawed Span", min=0, update=go_to_active_span, **SETTING)
    keep_list: BoolProperty(
        name="Only These Spans",
        description="Repair the listed spans and no others. Otherwise each restore looks for flaws anew",
        **SETTING,
    )
    action: PointerProperty(description="The original that the spans belong to", type=Action, **OVERRIDABLE)
    anchor: PointerProperty(type=SurefootAnchor, **OVERRIDABLE)
    notes: StringProperty(description="From the last search for flaws, a line each", **SETTING)

    footage: StringProperty(description="The capture's camera, keypoints and masks: an npz, in base64", **SETTING)
    contents: StringProperty(description="What the footage holds, in words", **SETTING)
    found_video: StringProperty(description="The video that lay beside the capture", **SETTING)
    use_footage: BoolProperty(
        name="Use Footage", description="Check the motion against what the camera saw", default=True, **SETTING
    )
    video: StringProperty(
        name="Video",
        description="The whole video that the motion was captured from. Leave it empty for the one beside the capture",
        subtype="FILE_PATH",
        **OVERRIDABLE,
    )


def attach() -> None:
    Object.surefoot_repair = PointerProperty(type=SurefootRepair, **OVERRIDABLE)


def detach() -> None:
    del Object.surefoot_repair


CLASSES = (SurefootSpan, SurefootRepair)
