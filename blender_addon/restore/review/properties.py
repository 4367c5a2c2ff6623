"""An armature's overrides: `armature.surefoot_overrides`. Each is kept for the clip that it was made for."""

from bpy.props import CollectionProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import Action, Object, PropertyGroup, WindowManager

from ...bake.anchors import SurefootAnchor
from ...core.review import FACTOR_LIMITS, OVERRIDE_HELP, OVERRIDE_LABELS
from ...ui.properties import OVERRIDABLE, SETTING
from ...ui.redrawing import redraw_editors
from ..clip_spans import go_to_active_span, make_frame_accessors

KINDS = [(kind.upper(), label, OVERRIDE_HELP[kind].removesuffix(".")) for kind, label in OVERRIDE_LABELS.items()]
"""A .blend stores a kind by its place in this list."""

FACTOR = {
    "name": "Times Slower",
    "description": "How many times slower these frames play than they were performed",
    "default": 2,
    "min": FACTOR_LIMITS[0],
    "max": FACTOR_LIMITS[1],
    "step": 10,
}


class SurefootOverride(PropertyGroup):
    action: PointerProperty(description="The original that it belongs to", type=Action, **OVERRIDABLE)
    anchor: PointerProperty(type=SurefootAnchor, **OVERRIDABLE)
    first_row: IntProperty(description="Counted from the clip's first frame", **SETTING)
    last_row: IntProperty(**SETTING)
    first: IntProperty(name="First", **SETTING, **make_frame_accessors("first_row", lambda span: span))
    last: IntProperty(name="Last", **SETTING, **make_frame_accessors("last_row", lambda span: span))
    kind: EnumProperty(name="Override", items=KINDS, update=redraw_editors, **SETTING)
    factor: FloatProperty(**FACTOR, update=redraw_editors, **SETTING)


class SurefootOverrides(PropertyGroup):
    spans: CollectionProperty(type=SurefootOverride, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
    active_span: IntProperty(name="Override", min=0, update=go_to_active_span, **SETTING)


def attach() -> None:
    Object.surefoot_overrides = PointerProperty(type=SurefootOverrides, **OVERRIDABLE)
    WindowManager.surefoot_review_page = IntProperty(name="Page", description="Of the spans to check", default=1, min=1)


def detach() -> None:
    del Object.surefoot_overrides, WindowManager.surefoot_review_page


CLASSES = (SurefootOverride, SurefootOverrides)
