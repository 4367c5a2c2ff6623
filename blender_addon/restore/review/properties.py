"""An armature's overrides: `armature.surefoot_overrides`. Each is kept for the clip that it was made for."""

import math

import bpy
from bpy.props import CollectionProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import Context, Object, PropertyGroup, WindowManager

from ...bake.records import RESTORED
from ...bake.results import get_current_result
from ...bake.takes import load_report
from ...core.review import FACTOR_LIMITS, OVERRIDE_HELP, OVERRIDE_LABELS
from ...ui.properties import OVERRIDABLE, SETTING
from ...ui.redrawing import redraw_editors
from ...ui.selection import get_active_armature
from ..clip_spans import ClipSpan, go_to_active_span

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
SPANS_A_PAGE = 3


class SurefootOverride(ClipSpan, PropertyGroup):
    kind: EnumProperty(name="Override", items=KINDS, update=redraw_editors, **SETTING)
    factor: FloatProperty(**FACTOR, update=redraw_editors, **SETTING)


class SurefootOverrides(PropertyGroup):
    spans: CollectionProperty(type=SurefootOverride, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
    active_span: IntProperty(name="Override", min=0, update=go_to_active_span, **SETTING)


def count_pages(context: Context) -> int:
    """Of the active character's review."""
    armature = get_active_armature(context)
    result = armature and get_current_result(armature, RESTORED)
    return max(math.ceil(len(load_report(result).review) / SPANS_A_PAGE), 1) if result else 1


def _get_page(manager: WindowManager) -> int:
    return min(manager.get("surefoot_chosen_page", 1), count_pages(bpy.context))


def _set_page(manager: WindowManager, page: int) -> None:
    manager["surefoot_chosen_page"] = min(page, count_pages(bpy.context))


def attach() -> None:
    Object.surefoot_overrides = PointerProperty(type=SurefootOverrides, **OVERRIDABLE)
    WindowManager.surefoot_review_page = IntProperty(
        name="Page", description="Of the spans to check", default=1, min=1, get=_get_page, set=_set_page
    )


def detach() -> None:
    del Object.surefoot_overrides, WindowManager.surefoot_review_page


CLASSES = (SurefootOverride, SurefootOverrides)
