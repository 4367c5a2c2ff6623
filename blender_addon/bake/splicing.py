"""Joins a restored frame range to the source around it, and keeps the user's own keys there where it can."""

import numpy as np
from bpy.types import FCurve, Object

from ..rig.animation.curves import CurveChannel, Keys, group_by_property, to_keyframes
from ..rig.animation.keyframes import CONSTANT, LINEAR, copy_keyframes, key_changes, make_keyframes
from ..rig.animation.playback import list_action_curves, list_blended_channels
from ..steps import Steps, StepStatus
from .clip import ArmatureClip

EASE_FRAMES = 4
"""At each end of the range, the frames over which a Rigify limb blends between IK and FK."""
_JOINING = StepStatus("Joining the keys", 1.0)
_SAME = 0.01
"""Two values are the same if they differ by this fraction of their size, or of 1 if that is more."""


def align_rotations(keys: Keys, source: Keys, row: int) -> Keys:
    """The same poses, with each quaternion's sign and each Euler angle's whole turns matched to `source` at `row`."""
    result: Keys = {}
    for (channels, values), theirs in zip(
        group_by_property(keys).items(), group_by_property(source).values(), strict=True
    ):
        if channels[0].path.endswith("rotation_quaternion"):
            values = values * np.copysign(1, values[row] @ theirs[row])
        elif channels[0].path.endswith("rotation_euler"):
            values = values + 2 * np.pi * np.round((theirs[row] - values[row]) / (2 * np.pi))
        result |= dict(zip(channels, values.T, strict=True))
    return result


def splice_keys(keys: Keys, inside: Keys, source: Keys, clip: ArmatureClip, frames: range, rows: range) -> Steps[Keys]:
    """Keyframes that are `inside` on the `rows`, and play `source` elsewhere.

    `keys` (the new motion) and `source` (what `clip` plays) have a value for each of `frames`.
    """
    times, result = np.array(frames), {}
    before, after = slice(rows.start), slice(rows.stop, None)
    for (channels, values), theirs in zip(
        group_by_property(keys).items(), group_by_property(source).values(), strict=True
    ):
        # Two ways to key one pose, such as IK and FK or two windings of a turn, must not be mixed between frames.
        agrees = np.linalg.norm(values - theirs, axis=1) <= _SAME * np.maximum(np.linalg.norm(theirs, axis=1), 1)
        into, out = (LINEAR if agrees[row % len(frames)] else CONSTANT for row in (rows.start - 1, rows.stop))
        yield _JOINING
        with clip.make_copy() as copy:
            curves = list_plain_curves(copy)
        for channel in channels:
            own = copy_keyframes(curves[channel]) if channel in curves else make_keyframes([], np.zeros(0))
            first = _key_outside(own[own["co"][:, 0] <= frames[rows.start] - 1], times[before], source[channel][before])
            last = _key_outside(own[own["co"][:, 0] >= frames[rows[-1]] + 1], times[after], source[channel][after])
            middle = to_keyframes(times[rows], inside[channel]).copy()
            first["interpolation"][-1:], middle["interpolation"][-1] = into, out
            result[channel] = np.concatenate([first, middle, last])
    return result


def list_plain_curves(copy: Object) -> dict[CurveChannel, FCurve]:
    """The curves that their keyframes fully describe.

    A linked action is left out: Blender gives garbage for its enums.
    """
    curves = [] if list_blended_channels(copy) else list_action_curves(copy)
    return {
        CurveChannel.from_curve(curve): curve
        for curve in curves
        if curve.extrapolation == "CONSTANT" and not (curve.mute or curve.modifiers or curve.id_data.library)
    }


def _key_outside(own: np.ndarray, times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Keyframes for one side of the range: the user's `own` and, beyond those, the `values` (n,) at `times` (n,)."""
    if not len(own):
        return key_changes(times, values)
    start, end = own["co"][[0, -1], 0]
    early, late = (key_changes(times[part], values[part]) for part in (times < start, times > end))
    own["interpolation"][-1] = LINEAR
    return np.concatenate([early, own, late])


def ease_channels(keys: Keys, source: Keys, channels: list[CurveChannel], rows: range, frame_count: int) -> Keys:
    """Blends `channels` from `source` to `keys` over the first frames of `rows`, and back over the last."""
    ends = [row for row in (rows.start - 1, rows.stop) if 0 <= row < frame_count]
    share = np.minimum(np.abs(np.arange(frame_count)[:, None] - ends).min(1) / (EASE_FRAMES + 1), 1)
    return keys | {channel: source[channel] + share * (keys[channel] - source[channel]) for channel in channels}
