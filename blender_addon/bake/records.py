"""What is saved in the .blend about each result: `action.surefoot`, and its owner's `surefoot_results`."""

import uuid
from typing import Any, Final, Literal

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Key, Object, PropertyGroup

from .anchors import SurefootAnchor

ResultKind = Literal["Restored", "Pushed"]
"""A result is restored from an original, or pushed from an original or a restored one. Its name ends with the kind."""
RESTORED: Final = "Restored"
PUSHED: Final = "Pushed"


class SurefootRecord(PropertyGroup):
    take: StringProperty(description="Shared by the actions and markers of one bake; empty if this is no result")
    kind: StringProperty(default=RESTORED)
    hits: StringProperty(description="The ids of the pushes and projectiles that are in these keys, between spaces")
    slot: StringProperty()
    fingerprint: StringProperty(description="A hash of the curves as they were baked")
    report: StringProperty(description="The engine's report, as JSON")
    anchor: PointerProperty(description="The frames that the report counts", type=SurefootAnchor)
    physics: StringProperty(description="As JSON, what it takes to draw the report's forces")
    motion: StringProperty(description="The engine's own result: an npz, in base64")
    signature: StringProperty(description="A hash of what the engine was asked, except the contacts and overrides")
    joint_takes: StringProperty(description="The takes of all the characters that were restored together")
    repaired: BoolProperty(description="Whether the repair came before the physics", default=True)

    contact_anchor: PointerProperty(description="The frames that the contact keys count", type=SurefootAnchor)
    contact_rows: IntVectorProperty(description="The start and stop of the rows that they cover", size=2)
    own_contacts: BoolProperty(description="Whether its contacts were the animator's")

    source: PointerProperty(type=Action)
    had_source: BoolProperty(description="False if the original played from NLA strips alone")
    source_slot: StringProperty()
    source_blend_type: StringProperty()
    source_extrapolation: StringProperty()
    source_influence: FloatProperty()
    source_values: StringProperty(description="As JSON, the channels that the result keys, as they stood before it")


class SurefootResultLink(PropertyGroup):
    """The link counts as a user of the action, so a result is saved even while it is not shown."""

    action: PointerProperty(type=Action, override={"LIBRARY_OVERRIDABLE"})


def add_entry(collection: Any) -> PropertyGroup:
    """Adds an item with a unique name. Of items that share a name, a library override would save only one."""
    entry = collection.add()
    entry.name = uuid.uuid4().hex
    return entry


def attach() -> None:
    Action.surefoot = PointerProperty(type=SurefootRecord)
    Object.surefoot_results = CollectionProperty(
        type=SurefootResultLink, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"}
    )
    Key.surefoot_results = CollectionProperty(type=SurefootResultLink)


def detach() -> None:
    del Action.surefoot, Object.surefoot_results, Key.surefoot_results


CLASSES = (SurefootRecord, SurefootResultLink)
