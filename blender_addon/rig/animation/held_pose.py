"""Sets an object's channels without keying them, so that no action changes.

The earlier values are stored on the object itself. So any copy of it can be released too, whether that comes from an
undo, an autosave or `copy_temporarily`.
"""

import json
from collections.abc import Mapping

import bpy
from bpy.types import ID

from .curves import CurveChannel, has_channel, read_channel, set_channel

_BEFORE_KEY = "surefoot_before_preview"


def hold_pose(owner: ID, values: Mapping[CurveChannel, float]) -> None:
    """Sets the channels. Those that are keyed keep these values only until the frame changes."""
    before = _load_values_before(owner)
    if new := values.keys() - before.keys():
        before |= {channel: read_channel(owner, channel) for channel in new}
        owner[_BEFORE_KEY] = json.dumps([(*channel, value) for channel, value in before.items()])
    for channel, value in values.items():
        set_channel(owner, channel, float(value))


def is_pose_held(owner: ID) -> bool:
    return _BEFORE_KEY in owner


def release_pose(owner: ID, same_frame: bool = False) -> None:
    """Puts back the values that `hold_pose` replaced. Those are still right if it was held on the `same_frame` only."""
    if not is_pose_held(owner):
        return
    for channel, value in _load_values_before(owner).items():
        if has_channel(owner, channel):
            set_channel(owner, channel, value)
    del owner[_BEFORE_KEY]
    if not same_frame:
        owner.update_tag(refresh={"TIME"})  # keyed channels go back to their curves


def release_all_poses() -> None:
    for obj in bpy.data.objects:
        release_pose(obj)


def _load_values_before(owner: ID) -> dict[CurveChannel, float]:
    return {CurveChannel(path, component): value for path, component, value in json.loads(owner.get(_BEFORE_KEY, "[]"))}
