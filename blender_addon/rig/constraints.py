"""Surefoot's actions play by their own keys, so they key the constraints on their bones off.

What keys cannot switch is switched here, and is put back when the armature plays an action of the user's again.
"""

import json
from collections.abc import Iterable

import bpy
from bpy.types import ID, Action, Constraint, Depsgraph, Object, Scene

from .. import compat
from .animation.curves import CurveChannel, has_channel, read_channel, set_channel

Switch = tuple[str, float]
"""A property's path, and the value to key it at."""
RETARGETED_KEY = "surefoot_retargeted"
"""A custom property that marks the actions that Retarget makes."""
_SUBTARGET_KEY, _OWN_VALUES_KEY, _IS_RELEASED_KEY = "surefoot_subtargets", "surefoot_own_values", "surefoot_released"


def list_release_switches(armature: Object, bones: Iterable[str]) -> tuple[Switch, ...]:
    """What turns off each constraint on `bones`. A driven influence would overrule its keys, so that is disabled."""
    driven = {curve.data_path for curve in armature.animation_data.drivers} if armature.animation_data else set()
    paths = (constraint.path_from_id() for bone in bones for constraint in armature.pose.bones[bone].constraints)
    return tuple((f"{path}.enabled" if f"{path}.influence" in driven else f"{path}.influence", 0.0) for path in paths)


def list_cyclic_constraints(armature: Object, bones: Iterable[str]) -> list[Constraint]:
    """Those on `bones` that follow one of their bone's descendants, as twist bones from before Blender 2.8 may.

    Blender then evaluates the limb out of order, even with the constraint off, so it lags behind the frame.
    """
    return [
        constraint
        for bone in map(armature.pose.bones.get, bones)
        for constraint in bone.constraints
        if getattr(constraint, "target", None) == armature
        and (followed := armature.pose.bones.get(getattr(constraint, "subtarget", "")))
        and bone in followed.parent_recursive
    ]


def break_cycles(armature: Object, switched: Iterable[str]) -> None:
    """Takes the target bone from each cyclic constraint that one of the `switched` paths turns off."""
    owners = {path.rpartition(".")[0] for path in switched}
    for constraint in list_cyclic_constraints(armature, armature.pose.bones.keys()):
        if (path := constraint.path_from_id()) in owners:
            subtargets = json.loads(armature.get(_SUBTARGET_KEY, "{}")) | {path: constraint.subtarget}
            armature[_SUBTARGET_KEY], constraint.subtarget = json.dumps(subtargets), ""


def keep_own_values(armature: Object, channels: Iterable[CurveChannel]) -> None:
    """Stores the switches' values before a retargeted action sets them. The user's actions may not key them."""
    stored = {(path, component): value for path, component, value in json.loads(armature.get(_OWN_VALUES_KEY, "[]"))}
    now = {channel: read_channel(armature, channel) for channel in channels}
    if values := now | stored if armature.get(_IS_RELEASED_KEY) else stored | now:
        armature[_OWN_VALUES_KEY] = json.dumps([(*channel, value) for channel, value in values.items()])


def follow_action(owner: ID, paths: Iterable[str] | None) -> None:
    """Suits the constraints to an action of Surefoot's that keys these `paths` or, given None, to the user's."""
    if not isinstance(owner, Object) or owner.type != "ARMATURE" or owner.library:
        return
    if paths is not None:
        break_cycles(owner, paths)
        if _SUBTARGET_KEY in owner or _OWN_VALUES_KEY in owner:
            owner[_IS_RELEASED_KEY] = True
    elif owner.get(_IS_RELEASED_KEY):
        owner[_IS_RELEASED_KEY] = False
        for path, subtarget in json.loads(owner.pop(_SUBTARGET_KEY, "{}")).items():
            if has_channel(owner, CurveChannel(f"{path}.influence", 0)) and not owner.path_resolve(path).subtarget:
                owner.path_resolve(path).subtarget = subtarget
        for path, component, value in json.loads(owner.get(_OWN_VALUES_KEY, "[]")):
            if has_channel(owner, CurveChannel(path, component)):
                set_channel(owner, CurveChannel(path, component), value)


def is_surefoot_action(action: Action | None) -> bool:
    return bool(action and (action.surefoot.take or RETARGETED_KEY in action))


def follow_played_action(owner: ID) -> None:
    animation = owner.animation_data
    is_ours = animation and is_surefoot_action(animation.action)
    follow_action(owner, list_keyed_paths(owner) if is_ours else None)


def list_keyed_paths(owner: ID) -> Iterable[str]:
    animation = owner.animation_data
    return (curve.data_path for curve in compat.get_curves(animation.action, compat.get_slot(animation)))


@bpy.app.handlers.persistent
def _after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    """Follows a choice in Blender's own action list. With no action, an NLA strip may still play one of Surefoot's."""
    for owner in [update.id.original for update in depsgraph.updates if isinstance(update.id, Object)]:
        action = _IS_RELEASED_KEY in owner and owner.animation_data and owner.animation_data.action
        if action and is_surefoot_action(action) != bool(owner[_IS_RELEASED_KEY]):
            follow_played_action(owner)


def attach() -> None:
    bpy.app.handlers.depsgraph_update_post.append(_after_edit)


def detach() -> None:
    bpy.app.handlers.depsgraph_update_post.remove(_after_edit)
