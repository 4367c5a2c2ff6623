"""A character's settings for hand-keyed work, `armature.surefoot_keyed`, and its pins, `armature.surefoot_pins`."""

from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, PointerProperty
from bpy.types import Object, PropertyGroup

from ...core.scene.pins import PIN_PARTS
from ...ui.properties import OVERRIDABLE, SETTING, make_option_property
from ...ui.redrawing import redraw_editors
from ..clip_spans import ClipSpan, go_to_active_span

PARTS = [(part.upper(), part.replace("_", " ").title(), "") for part in PIN_PARTS]
"""A .blend stores a part by its place in this list."""


class SurefootKeyed(PropertyGroup):
    source: EnumProperty(
        name="Animation",
        description="How the clip was made",
        items=[
            ("AUTO", "Automatic", "Hand-keyed if the body's keys are far apart"),
            ("KEYED", "Hand-Keyed", "Every key is meant: nothing is repaired, levelled or read as slow motion"),
            ("CAPTURED", "Captured", "The keys are only samples of a performance"),
        ],
        **SETTING,
    )
    hold_poses: BoolProperty(
        name="Hold Key Poses",
        description="Keep the key poses, and let the frames between them give way. A Breakdown key is not held",
        default=True,
        **SETTING,
    )
    jumps: EnumProperty(
        name="Jumps Keep",
        items=[
            ("HEIGHT", "Height", "Retime each flight to the height that you keyed"),
            ("TIMING", "Timing", "Move no key, and give each flight the height that its time takes"),
        ],
        **SETTING,
    )
    few_keys: BoolProperty(
        name="Few Keys",
        description="Key your own frames, and as few breakdowns as the tolerance needs",
        default=True,
        **SETTING,
    )
    loose_arms: make_option_property("loose_arms", "Arms", **SETTING)
    loose_spine: make_option_property("loose_spine", "Spine", **SETTING)
    loose_head: make_option_property("loose_head", "Head", **SETTING)


class SurefootPin(ClipSpan, PropertyGroup):
    part: EnumProperty(name="Part", items=PARTS, update=redraw_editors, **SETTING)
    target: PointerProperty(
        name="To",
        description="The object that it follows. With none, it stays where it is in the first frame",
        type=Object,
        poll=lambda pin, obj: obj != pin.id_data,
        **OVERRIDABLE,
    )
    keep_offset: BoolProperty(
        name="Keep Offset",
        description="Hold the object where the part is in the first frame, and not at its origin",
        **SETTING,
    )


class SurefootPins(PropertyGroup):
    spans: CollectionProperty(type=SurefootPin, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
    active_span: IntProperty(name="Pin", min=0, update=go_to_active_span, **SETTING)


def attach() -> None:
    Object.surefoot_keyed = PointerProperty(type=SurefootKeyed, **OVERRIDABLE)
    Object.surefoot_pins = PointerProperty(type=SurefootPins, **OVERRIDABLE)


def detach() -> None:
    del Object.surefoot_keyed, Object.surefoot_pins


CLASSES = (SurefootKeyed, SurefootPin, SurefootPins)
