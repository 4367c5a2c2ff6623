"""Reading and writing many keys at once."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from bpy.types import ID, Action, FCurve
from bpy.utils import unescape_identifier

from .. import compat

_LINEAR = 1  # Keyframe.interpolation as `foreach_set` takes it


class Channel(NamedTuple):
    """What one curve animates."""

    path: str
    component: int

    @classmethod
    def of(cls, curve: FCurve) -> "Channel":
        return cls(curve.data_path, curve.array_index)


Keys = dict[Channel, np.ndarray]
"""A value for every frame, for each channel."""


def keys_of(path: str, values: np.ndarray) -> Keys:
    """`values` (T, components)."""
    return {Channel(path, component): column for component, column in enumerate(values.T)}


def exists(owner: ID, channel: Channel) -> bool:
    """Actions keep the curves of bones and shape keys that are gone."""
    try:
        read_channel(owner, channel)
    except (ValueError, IndexError, TypeError):
        return False
    return True


def read_channel(owner: ID, channel: Channel) -> float:
    value = owner.path_resolve(channel.path)
    return float(value if isinstance(value, int | float) else value[channel.component])


def set_channel(owner: ID, channel: Channel, value: float) -> None:
    if channel.path.endswith('"]'):  # a custom property, such as a rig's IK switch
        holder, _, name = channel.path.removesuffix('"]').rpartition('["')
        (owner.path_resolve(holder) if holder else owner)[unescape_identifier(name)] = value
        return
    current = owner.path_resolve(channel.path)
    if isinstance(current, float):
        holder, _, name = channel.path.rpartition(".")
        setattr(owner.path_resolve(holder), name, value)
    else:
        current[channel.component] = value


def write_keys(action: Action, slot: str, frames: range | np.ndarray, keys: Keys) -> None:
    """Replaces the curves of `keys`' channels, and leaves the action's other curves alone."""
    holder = compat.editable_curves(action, slot)
    for curve in [curve for curve in holder.fcurves if Channel.of(curve) in keys]:
        holder.fcurves.remove(curve)
    points = np.empty((len(frames), 2), np.float32)
    points[:, 0] = frames
    linear = np.full(len(frames), _LINEAR, np.int32)
    for channel, values in keys.items():
        curve = holder.fcurves.new(channel.path, index=channel.component)
        if group := _bone_name(channel.path):
            curve.group = holder.groups.get(group) or holder.groups.new(group)
        points[:, 1] = values
        curve.keyframe_points.add(len(frames))
        curve.keyframe_points.foreach_set("co", points.ravel())
        curve.keyframe_points.foreach_set("interpolation", linear)
        curve.update()


def _bone_name(path: str) -> str:
    bone_path, _, _ = path.rpartition('"].')
    return unescape_identifier(bone_path.removeprefix('pose.bones["')) if path.startswith("pose.bones") else ""


def fingerprint(curves: Iterable[FCurve]) -> str:
    """Changes when a curve is added, removed, muted or given a modifier, or a key is moved or eased."""
    digest = hashlib.sha256()
    for curve in sorted(curves, key=Channel.of):
        digest.update(repr((Channel.of(curve), curve.mute, curve.extrapolation, len(curve.modifiers))).encode())
        # Blender gives garbage for the enums of a linked action, which nobody can edit anyway.
        eased = [] if curve.id_data.library else [("interpolation", 1, np.int32)]
        for name, width, dtype in (("co", 2, np.float32), *eased):
            values = np.empty(width * len(curve.keyframe_points), dtype)
            curve.keyframe_points.foreach_get(name, values)
            digest.update(values.tobytes())
    return digest.hexdigest()
