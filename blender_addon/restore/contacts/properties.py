"""What the contact keys animate: `armature.surefoot_contacts`. Nothing reads these values, only their keys."""

from collections.abc import Callable

from bpy.props import EnumProperty, PointerProperty
from bpy.types import Context, Object, PropertyGroup

from ...bake.records import RESTORED
from ...bake.results import get_shown_result
from ...core.physics_report import CONTACT_PARTS
from ...rig.animation.curves import CONTACT_GROUP, CONTACTS
from ...ui.properties import OVERRIDABLE
from ...ui.redrawing import redraw_editors
from .keys import FREE, KEY_TYPES, PLANTED, SLIDING, get_contact_curves

_STATES = [
    ("FREE", "Free", "Bears no weight", "BLANK1", FREE),
    ("PLANTED", "Planted", "Bears weight, and stays where it is", "KEYTYPE_JITTER_VEC", PLANTED),
    ("SLIDING", "Sliding", "Bears weight, and may slide or pivot", "KEYTYPE_BREAKDOWN_VEC", SLIDING),
]
_NUMBERS = {state[0]: state[-1] for state in _STATES}


def _key_on_change(part: str) -> Callable[[PropertyGroup, Context], None]:
    """An `update` callback that keys the change, which the next frame would otherwise undo. It keys only results."""

    def key(contacts: PropertyGroup, context: Context) -> None:
        result, frame = get_shown_result(contacts.id_data), context.scene.frame_current
        if result and result.surefoot.kind == RESTORED and get_contact_curves(result):
            state = _NUMBERS[getattr(contacts, part)]
            contacts.id_data.keyframe_insert(f"{CONTACTS}.{part}", frame=frame, group=CONTACT_GROUP)
            for point in get_contact_curves(result)[part].keyframe_points:
                if point.co.x == frame:
                    point.type = KEY_TYPES[state]
            redraw_editors()

    return key


class SurefootContacts(PropertyGroup):
    __annotations__ = {
        part: EnumProperty(
            name=part.replace("_", " ").title(),
            description="From this frame to the next key",
            items=_STATES,
            update=_key_on_change(part),
            **OVERRIDABLE,
        )
        for part in CONTACT_PARTS
    }


def attach() -> None:
    contacts = PointerProperty(name="Contacts", type=SurefootContacts, **OVERRIDABLE)
    setattr(Object, CONTACTS, contacts)


def detach() -> None:
    delattr(Object, CONTACTS)


CLASSES = (SurefootContacts,)
