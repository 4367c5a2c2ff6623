"""Reads and writes many keys at once."""

import hashlib
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple

import numpy as np
from bpy.types import ID, Action, FCurve
from bpy.utils import unescape_identifier

from ... import compat
from .keyframes import INTERPOLATION, Frames, add_keyframes, make_keyframes, make_plain_keyframes

CONTACT_GROUP = "Contacts"
CONTACTS = "surefoot_contacts"
"""The armature's property that a result's contact keys animate. Those keys are not part of its motion."""


class CurveChannel(NamedTuple):
    """What one curve animates."""

    path: str
    component: int

    @classmethod
    def from_curve(cls, curve: FCurve) -> "CurveChannel":
        return cls(curve.data_path, curve.array_index)


Keys = dict[CurveChannel, np.ndarray]
"""For each channel, either a value for every frame (T,) or an array of keyframes."""


def make_keys(path: str, values: np.ndarray) -> Keys:
    """One channel of the property `path` for each column of `values` (T, components)."""
    return {CurveChannel(path, component): column for component, column in enumerate(values.T)}


def group_by_property(keys: Keys) -> dict[tuple[CurveChannel, ...], np.ndarray]:
    """The values (T, components) of the channels that share a path."""
    groups = (tuple(channels) for _, channels in groupby(sorted(keys), lambda channel: channel.path))
    return {channels: np.column_stack([keys[channel] for channel in channels]) for channels in groups}


def to_keyframes(frames: Frames, values: np.ndarray) -> np.ndarray:
    return values if values.dtype.names else make_keyframes(frames, values)


def is_contact(curve: FCurve) -> bool:
    return curve.data_path.startswith(f"{CONTACTS}.")


def has_channel(owner: ID, channel: CurveChannel) -> bool:
    """Whether `owner` still has the property. Actions keep the curves of bones and shape keys that are gone."""
    try:
        read_channel(owner, channel)
    except (ValueError, IndexError, TypeError):
        return False
    return True


def read_channel(owner: ID, channel: CurveChannel) -> float:
    value = owner.path_resolve(channel.path)
    return float(value if isinstance(value, int | float) else value[channel.component])


def set_channel(owner: ID, channel: CurveChannel, value: float) -> None:
    if channel.path.endswith('"]'):  # a custom property, such as a rig's IK switch
        holder, _, name = channel.path.removesuffix('"]').rpartition('["')
        (owner.path_resolve(holder) if holder else owner)[unescape_identifier(name)] = value
        return
    current = owner.path_resolve(channel.path)
    if isinstance(current, float | bool):
        holder, _, name = channel.path.rpartition(".")
        setattr(owner.path_resolve(holder) if holder else owner, name, type(current)(value))
    else:
        current[channel.component] = value


def write_keys(action: Action, slot: str, frames: Frames, keys: Keys, repeats: bool = False) -> None:
    """Replaces the curves of `keys`' channels, and leaves the action's other curves alone."""
    remove_curves(action, slot, lambda curve: CurveChannel.from_curve(curve) in keys)
    add_curves(action, slot, np.array(frames), keys, repeats)


def add_curves(action: Action, slot: str, frames: np.ndarray, keys: Keys, repeats: bool = False) -> None:
    """Adds a curve for each of `keys`, whose channels must have none yet. `repeats` adds a Cycles modifier."""
    holder = compat.ensure_curve_holder(action, slot)
    for channel, values in keys.items():
        curve = holder.fcurves.new(channel.path, index=channel.component)
        if group := _get_group_name(curve):
            curve.group = holder.groups.get(group) or holder.groups.new(group)
        add_keyframes(curve, values if values.dtype.names else make_plain_keyframes(frames, values))
        if repeats:  # with an offset, each cycle travels or turns on from the last
            cycles = curve.modifiers.new("CYCLES")
            is_summed = channel.path.endswith(("location", "rotation_euler"))
            cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET" if is_summed else "REPEAT"


def remove_curves(action: Action, slot: str, is_unwanted: Callable[[FCurve], bool]) -> None:
    curves = compat.ensure_curve_holder(action, slot).fcurves
    for curve in list(filter(is_unwanted, curves)):
        curves.remove(curve)


def _get_group_name(curve: FCurve) -> str:
    if not curve.data_path.startswith("pose.bones"):
        return CONTACT_GROUP if is_contact(curve) else ""
    bone_path, _, _ = curve.data_path.rpartition('"].')
    return unescape_identifier(bone_path.removeprefix('pose.bones["'))


def hash_curves(curves: Iterable[FCurve]) -> str:
    """A hash that changes when a curve is added, removed, muted or given a modifier, or a key is moved or eased."""
    digest = hashlib.sha256()
    for curve in sorted((curve for curve in curves if not is_contact(curve)), key=CurveChannel.from_curve):
        # Saved files hold this hash. If the text changes, their results count as edited and are never replaced.
        channel = f"Channel(path={curve.data_path!r}, component={curve.array_index})"
        digest.update(f"({channel}, {curve.mute}, {curve.extrapolation!r}, {len(curve.modifiers)})".encode())
        # Blender gives garbage for the enums of a linked action, which nobody can edit anyway.
        eased = [] if curve.id_data.library else [("interpolation", 1, INTERPOLATION)]
        for name, width, dtype in (("co", 2, np.float32), *eased):
            values = np.empty(width * len(curve.keyframe_points), dtype)
            curve.keyframe_points.foreach_get(name, values)
            digest.update(values.tobytes())
    return digest.hexdigest()
