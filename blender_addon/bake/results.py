"""Makes, finds, shows and discards the result actions of an owner: an armature, a ball or a mesh's shape keys."""

import json

import bpy
import numpy as np
from bpy.types import ID, Action

from .. import compat
from ..rig.animation.curves import (
    CurveChannel,
    Keys,
    add_curves,
    has_channel,
    hash_curves,
    is_contact,
    read_channel,
    remove_curves,
    set_channel,
)
from ..rig.animation.drafts import DraftBlock, DraftBlocks
from ..rig.animation.held_pose import release_pose
from ..rig.animation.keyframes import Frames
from ..rig.animation.playback import list_blended_channels
from ..rig.constraints import follow_action, follow_played_action, list_keyed_paths
from ..steps import Steps, StepStatus
from .records import PUSHED, RESTORED, ResultKind, add_entry

WRITING = StepStatus("Writing keys", 1.0)


def _is_result(action: Action | None) -> bool:
    """A result whose source has been deleted counts as an original."""
    return bool(action and action.surefoot.take and (action.surefoot.source or not action.surefoot.had_source))


def _is_kind(action: Action | None, kind: ResultKind) -> bool:
    return action is not None and _is_result(action) and action.surefoot.kind == kind


def _skip_result(action: Action | None, kind: ResultKind) -> Action | None:
    """The source of `action` if that is a result of this kind, and otherwise `action` itself."""
    return action.surefoot.source if action and _is_kind(action, kind) else action


def _trace_original(action: Action | None) -> Action | None:
    return _skip_result(_skip_result(action, PUSHED), RESTORED)


def get_original(owner: ID) -> Action | None:
    """The user's own action, whether `owner` plays it or a result that was made from it."""
    return _trace_original(owner.animation_data.action if owner.animation_data else None)


def list_results(owner: ID) -> list[Action]:
    """The owner's results, oldest first."""
    return [link.action for link in owner.surefoot_results if _is_result(link.action)]


def get_shown_result(owner: ID) -> Action | None:
    action = owner.animation_data.action if owner.animation_data else None
    return action if _is_result(action) else None


def get_current_result(owner: ID, kind: ResultKind) -> Action | None:
    """The result of this kind that `owner` plays or builds on, or else the latest one of the same original."""
    if not owner.animation_data:
        return None
    playing = owner.animation_data.action
    related = [result for result in list_results(owner) if _trace_original(result) == _trace_original(playing)]
    candidates = (playing, _skip_result(playing, PUSHED), *reversed(related))
    return next((action for action in candidates if _is_kind(action, kind)), None)


def show_result(owner: ID, result: Action) -> None:
    release_pose(owner)
    animation = owner.animation_data
    compat.assign(animation, result, result.surefoot.slot)
    animation.action_blend_type, animation.action_influence, animation.action_extrapolation = "REPLACE", 1.0, "HOLD"
    follow_action(owner, list_keyed_paths(owner))


def show_source(owner: ID, kind: ResultKind) -> None:
    """Plays the action that a new result of this kind starts from.

    A push starts from the restored result if there is one. A restore always starts from the original.
    """
    release_pose(owner)
    for layer in _list_replaced_kinds(kind):
        if _is_kind(result := get_shown_result(owner), layer):
            _revert_to_source(owner, result)


def _list_replaced_kinds(kind: ResultKind) -> list[ResultKind]:
    return [PUSHED] if kind == PUSHED else [PUSHED, RESTORED]


def _revert_to_source(owner: ID, result: Action) -> None:
    if result not in list_results(owner):  # a copy that the animator made, which would be left with no user
        add_entry(owner.surefoot_results).action = result
    animation, record = owner.animation_data, result.surefoot
    compat.assign(animation, record.source, record.source_slot)
    animation.action_blend_type = record.source_blend_type
    animation.action_influence = record.source_influence
    animation.action_extrapolation = record.source_extrapolation
    follow_played_action(owner)
    # Channels that the original does not key would otherwise stay wherever the result last put them.
    for path, component, value in json.loads(record.source_values):
        if has_channel(owner, CurveChannel(path, component)):
            set_channel(owner, CurveChannel(path, component), value)


def draft_result(owner: ID, kind: ResultKind, keys: Keys, drafts: DraftBlocks) -> DraftBlock:
    """A copy of the action that a new result of this kind starts from, without the curves that `keys` replace."""
    source, slot = owner.animation_data.action, compat.get_slot(owner.animation_data)
    for layer in _list_replaced_kinds(kind):
        if _is_kind(source, layer):
            source, slot = source.surefoot.source, source.surefoot.source_slot
    if not compat.get_curves(source, slot):
        return draft_blank_result(owner, drafts)
    result = source.copy()
    result.use_fake_user, result.surefoot.slot, result.surefoot.take = False, slot, ""
    result.surefoot.source = None  # or Blender would copy that action too, to play this one
    compat.drop_other_slots(result, slot)
    remove_curves(result, slot, lambda curve: is_contact(curve) or CurveChannel.from_curve(curve) in keys)
    return drafts.add(result)


def draft_blank_result(owner: ID, drafts: DraftBlocks) -> DraftBlock:
    result = bpy.data.actions.new(owner.name)
    result.surefoot.slot = compat.add_slot(result, owner)
    return drafts.add(result)


def fill_draft(draft: DraftBlock, frames: Frames, keys: Keys, repeats: bool = False) -> Steps[None]:
    frames = np.array(frames)
    for channel, values in keys.items():
        yield WRITING
        add_curves(result := draft.get(), result.surefoot.slot, frames, {channel: values}, repeats)


def fingerprint_draft(draft: DraftBlock) -> Steps[None]:
    """Stores a hash of the finished curves, by which a later edit is detected."""
    yield WRITING._replace(long=True)
    result = draft.get()
    result.surefoot.fingerprint = hash_curves(compat.get_curves(result, result.surefoot.slot))


def draft_to_result(owner: ID, kind: ResultKind, take: str, draft: DraftBlock, keys: Keys) -> Action:
    """Makes a fingerprinted `draft` a result of the source that `owner` is playing. It is not shown yet."""
    animation, result = owner.animation_data, draft.keep(owner.name)
    source, source_slot, record = animation.action, compat.get_slot(animation), result.surefoot
    record.take = take
    record.kind, record.motion, record.signature = kind, "", ""
    record.source, record.had_source, record.source_slot = source, source is not None, source_slot
    record.source_blend_type = animation.action_blend_type
    record.source_influence = animation.action_influence
    record.source_extrapolation = animation.action_extrapolation
    added = keys.keys() - set(list_blended_channels(owner))
    record.source_values = json.dumps([(*channel, read_channel(owner, channel)) for channel in sorted(added)])
    return result


def install_result(owner: ID, result: Action) -> None:
    """Shows `result`, and discards the earlier results that it replaces."""
    source, kind = result.surefoot.source, result.surefoot.kind
    discard_results(owner, kind)
    if source and not source.library and not _is_result(source):
        source.use_fake_user = True
    show_result(owner, result)
    add_entry(owner.surefoot_results).action = result
    result.name = f"{(source or owner).name} {kind}"


def discard_results(owner: ID, kind: ResultKind) -> None:
    """Goes back to the source and deletes the results made from it, except those that are edited or used elsewhere."""
    show_source(owner, kind)
    original = get_original(owner)
    for index in reversed(range(len(owner.surefoot_results))):  # a result goes before the one that it builds on
        earlier = owner.surefoot_results[index].action
        replaced = _is_kind(earlier, kind) or _is_kind(earlier, PUSHED)
        if earlier is None or (replaced and _trace_original(earlier) == original):
            owner.surefoot_results.remove(index)
            if earlier:
                _remove_unless_edited(earlier)


def _remove_unless_edited(result: Action) -> None:
    if hash_curves(compat.get_curves(result, result.surefoot.slot)) != result.surefoot.fingerprint:
        result.use_fake_user = True
    if not result.users:
        bpy.data.actions.remove(result)
