"""Makes, finds, shows and retires the result actions of one owner: an armature, or a mesh's shape keys."""

import json

import bpy
from bpy.types import ID, Action

from .. import compat
from .curves import Channel, Keys, exists, fingerprint, read_channel, set_channel, write_keys
from .playback import action_curves, blended_channels

_SUFFIX = " Restored"


def _is_result(action: Action | None) -> bool:
    """A result whose source was deleted is an original like any other."""
    return bool(action and action.surefoot.take and (action.surefoot.source or not action.surefoot.had_source))


def results_of(owner: ID) -> list[Action]:
    """Oldest first."""
    return [link.action for link in owner.surefoot_results if _is_result(link.action)]


def shown_result(owner: ID) -> Action | None:
    action = owner.animation_data.action if owner.animation_data else None
    return action if _is_result(action) else None


def current_result(owner: ID) -> Action | None:
    """The result that `owner` plays, or else the latest result of what it plays."""
    if not owner.animation_data:
        return None
    own = [result for result in results_of(owner) if result.surefoot.source == owner.animation_data.action]
    return shown_result(owner) or (own[-1] if own else None)


def show_result(owner: ID, result: Action) -> None:
    animation = owner.animation_data
    compat.assign(animation, result, result.surefoot.slot)
    animation.action_blend_type, animation.action_influence, animation.action_extrapolation = "REPLACE", 1.0, "HOLD"


def show_original(owner: ID) -> None:
    result = shown_result(owner)
    if not result:
        return
    if result not in results_of(owner):  # a copy that the animator made, which would be left with no user
        owner.surefoot_results.add().action = result
    animation, record = owner.animation_data, result.surefoot
    compat.assign(animation, record.source, record.source_slot)
    animation.action_blend_type = record.source_blend_type
    animation.action_influence = record.source_influence
    animation.action_extrapolation = record.source_extrapolation
    # Channels that the original does not key would otherwise stay wherever the result last put them.
    for path, component, value in json.loads(record.source_values):
        if exists(owner, Channel(path, component)):
            set_channel(owner, Channel(path, component), value)


def new_result(owner: ID, take: str, frames: range, keys: Keys) -> Action:
    """A copy of the original action that `owner` is playing, with `keys` in place of those curves. Not yet shown."""
    animation = owner.animation_data
    source, source_slot = animation.action, compat.slot_of(animation)
    if source and action_curves(owner):
        result, slot = source.copy(), source_slot
        result.use_fake_user = False
        compat.drop_other_slots(result, slot)
    else:
        result = bpy.data.actions.new(owner.name)
        slot = compat.add_slot(result, owner)
    write_keys(result, slot, frames, keys)

    record = result.surefoot
    record.take, record.slot, record.fingerprint = take, slot, fingerprint(compat.curves_of(result, slot))
    record.source, record.had_source, record.source_slot = source, source is not None, source_slot
    record.source_blend_type = animation.action_blend_type
    record.source_influence = animation.action_influence
    record.source_extrapolation = animation.action_extrapolation
    added = keys.keys() - set(blended_channels(owner))
    record.source_values = json.dumps([(*channel, read_channel(owner, channel)) for channel in sorted(added)])
    return result


def adopt(owner: ID, result: Action) -> None:
    """Show `result`, in place of earlier results of the same source that nobody has edited or put to other use."""
    show_original(owner)
    source = result.surefoot.source
    if source and not source.library:
        source.use_fake_user = True
    show_result(owner, result)
    for index in reversed(range(len(owner.surefoot_results))):
        earlier = owner.surefoot_results[index].action
        if earlier is None or (_is_result(earlier) and earlier.surefoot.source == source):
            owner.surefoot_results.remove(index)
            if earlier:
                _retire(earlier)
    owner.surefoot_results.add().action = result
    result.name = (source or owner).name + _SUFFIX


def _retire(result: Action) -> None:
    if fingerprint(compat.curves_of(result, result.surefoot.slot)) != result.surefoot.fingerprint:
        result.use_fake_user = True
    if not result.users:
        bpy.data.actions.remove(result)
