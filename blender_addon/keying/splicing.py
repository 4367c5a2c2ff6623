"""Outside a restored frame range, a result plays what the source did, with the animator's own keys where it can."""

import numpy as np
from bpy.types import FCurve, Object

from ..clip import Clip
from ..steps import Status, Steps
from ..takes.curves import Channel, Keys, as_keyframes, by_property
from ..takes.keyframes import CONSTANT, LINEAR, frozen_keyframes, keyframes, keyframes_at_changes
from ..takes.playback import action_curves, blended_channels

EASE_FRAMES = 4
_JOINING = Status("Joining the keys", 1.0)
_SAME = 0.01
"""A share of a property's size, or of 1 if that is more."""


def aligned(keys: Keys, source: Keys, row: int) -> Keys:
    """The same poses, but at `row` each rotation has the sign or the whole turns that it has in `source`."""
    result: Keys = {}
    for (channels, values), theirs in zip(by_property(keys).items(), by_property(source).values(), strict=True):
        if channels[0].path.endswith("rotation_quaternion"):
            values = values * np.copysign(1, values[row] @ theirs[row])
        elif channels[0].path.endswith("rotation_euler"):
            values = values + 2 * np.pi * np.round((theirs[row] - values[row]) / (2 * np.pi))
        result |= dict(zip(channels, values.T, strict=True))
    return result


def spliced(keys: Keys, inside: Keys, source: Keys, clip: Clip, frames: range, rows: range) -> Steps[Keys]:
    """`keys` and `source`, which `clip` plays, have a value for each of `frames`. `inside` is for the `rows`."""
    times, result = np.array(frames), {}
    before, after = slice(rows.start), slice(rows.stop, None)
    for (channels, values), theirs in zip(by_property(keys).items(), by_property(source).values(), strict=True):
        # Two ways to key one pose, such as IK and FK or two windings of a turn, must not be mixed between frames.
        agrees = np.linalg.norm(values - theirs, axis=1) <= _SAME * np.maximum(np.linalg.norm(theirs, axis=1), 1)
        into, out = (LINEAR if agrees[row % len(frames)] else CONSTANT for row in (rows.start - 1, rows.stop))
        yield _JOINING
        with clip.twin() as twin:
            curves = _plain_curves(twin)
        for channel in channels:
            own = frozen_keyframes(curves[channel]) if channel in curves else keyframes([], np.zeros(0))
            first = _side(own[own["co"][:, 0] <= frames[rows.start] - 1], times[before], source[channel][before])
            last = _side(own[own["co"][:, 0] >= frames[rows[-1]] + 1], times[after], source[channel][after])
            middle = as_keyframes(times[rows], inside[channel]).copy()
            first["interpolation"][-1:], middle["interpolation"][-1] = into, out
            result[channel] = np.concatenate([first, middle, last])
    return result


def _plain_curves(twin: Object) -> dict[Channel, FCurve]:
    """Those whose keys say all about them. Blender gives garbage for the enums of a linked action."""
    curves = [] if blended_channels(twin) else action_curves(twin)
    return {
        Channel.of(curve): curve
        for curve in curves
        if curve.extrapolation == "CONSTANT" and not (curve.mute or curve.modifiers or curve.id_data.library)
    }


def _side(own: np.ndarray, times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The keyframes `own`, and beyond them the `values` (n,) at those of the `times` (n,) where they change."""
    if not len(own):
        return keyframes_at_changes(times, values)
    start, end = own["co"][[0, -1], 0]
    early, late = (keyframes_at_changes(times[part], values[part]) for part in (times < start, times > end))
    own["interpolation"][-1] = LINEAR
    return np.concatenate([early, own, late])


def eased_over(keys: Keys, source: Keys, channels: list[Channel], rows: range, frame_count: int) -> Keys:
    """The `channels` take over from `source` within the first frames of `rows`, and hand back within the last."""
    ends = [row for row in (rows.start - 1, rows.stop) if 0 <= row < frame_count]
    share = np.minimum(np.abs(np.arange(frame_count)[:, None] - ends).min(1) / (EASE_FRAMES + 1), 1)
    return keys | {channel: source[channel] + share * (keys[channel] - source[channel]) for channel in channels}
