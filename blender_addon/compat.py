"""Everything that differs between Blender versions."""

from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import (
    ID,
    Action,
    AnimData,
    FCurve,
    Material,
    NlaStrip,
    NlaTrack,
    PropertyGroup,
    Scene,
    ShaderNodeTree,
    TimelineMarker,
    UILayout,
    World,
)

# From 4.4 an action holds one set of curves for each of its slots, and whoever plays it names a slot.
_SLOTTED = bpy.app.version >= (4, 4)

NO_SLOT = ""
"""The slot identifier in Blender versions that have no slots."""


def get_slot(player: AnimData | NlaStrip) -> str:
    """The identifier of the slot that `player` plays."""
    return player.action_slot.identifier if _SLOTTED and player.action_slot else NO_SLOT


def assign(animation: AnimData, action: Action | None, slot: str) -> None:
    animation.action = action
    if _SLOTTED and action:
        # Blender has just guessed a slot, which serves if ours was renamed.
        animation.action_slot = action.slots.get(slot, animation.action_slot)


def add_slot(action: Action, owner: ID) -> str:
    return action.slots.new(owner.id_type, owner.name).identifier if _SLOTTED else NO_SLOT


def list_slots(action: Action, owner: ID) -> list[str]:
    """The identifiers of the action's slots, with the one that is named after `owner` first."""
    slots = sorted(action.slots, key=lambda slot: slot.name_display != owner.name) if _SLOTTED else ()
    return [slot.identifier for slot in slots] or [NO_SLOT]


def add_strip(track: NlaTrack, start: int, action: Action, slot: str) -> NlaStrip:
    strip = track.strips.new(action.name, start, action)
    if _SLOTTED:
        strip.action_slot = action.slots[slot]
    return strip


def drop_other_slots(action: Action, slot: str) -> None:
    if _SLOTTED:
        for other in [other for other in action.slots if other.identifier != slot]:
            action.slots.remove(other)


def get_curves(action: Action | None, slot: str) -> list[FCurve]:
    if action is None:
        return []
    if not _SLOTTED:
        return list(action.fcurves)
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags if bag.slot.identifier == slot for curve in bag.fcurves]


def ensure_curve_holder(action: Action, slot: str) -> Any:
    """The action or channel bag that holds the slot's `fcurves` and `groups`. It is made if it is missing."""
    if not _SLOTTED:
        return action
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(action.slots[slot], ensure=True)


def ensure_shader_nodes(owner: Material | World) -> ShaderNodeTree:
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree


def remove_marker(scene: Scene, marker: TimelineMarker) -> None:
    if bpy.app.version < (5, 0):
        marker.id_properties_clear()  # Blender would leak them, and say so when it quits
    scene.timeline_markers.remove(marker)


def may_go_online() -> bool:
    """Whether Allow Online Access is ticked. Before 4.2 Blender has no such setting."""
    return bpy.app.version < (4, 2) or bpy.app.online_access


def get_user_folder() -> Path:
    """The folder for the add-on's own files. An extension's survives updates, and is deleted with the extension."""
    if __package__.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(__package__))
    return Path(bpy.utils.user_resource("DATAFILES"), __package__)


def draw_progress(layout: UILayout, done: float, stage: str) -> None:
    text = f"{stage}  {done:.0%}"
    if bpy.app.version >= (4, 0):
        layout.progress(factor=done, text=text)
    else:
        layout.label(text=text, icon="TIME")


@persistent
def _prepare_overrides(*_: object) -> None:
    """From 5.0 a library override loses its settings on saving, unless the linked original has the same groups."""
    for obj in bpy.data.objects:
        if original := obj.override_library and obj.override_library.reference:
            _make_groups(obj, "surefoot")
            _make_groups(original, "surefoot")


def _make_groups(owner: ID | PropertyGroup, prefix: str = "") -> None:
    """Creates the add-on's property groups on `owner`, recursively. Blender creates a group when it is first read."""
    for name, definition in owner.bl_rna.properties.items():
        is_ours = definition.is_runtime and name.startswith(prefix)
        if is_ours and definition.type == "POINTER" and isinstance(group := getattr(owner, name), PropertyGroup):
            _make_groups(group)


_OVERRIDE_HANDLERS = (bpy.app.handlers.load_post, bpy.app.handlers.save_pre) if bpy.app.version >= (5, 0) else ()


def attach() -> None:
    for handlers in _OVERRIDE_HANDLERS:
        handlers.append(_prepare_overrides)


def detach() -> None:
    for handlers in _OVERRIDE_HANDLERS:
        handlers.remove(_prepare_overrides)
