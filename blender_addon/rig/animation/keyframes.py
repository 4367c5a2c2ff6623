"""A curve's keys as one structured array, whose fields are the properties of Blender's `Keyframe`."""

from collections.abc import Sequence

import numpy as np
from bpy.types import FCurve

# Blender's enums, as `foreach_set` takes them.
CONSTANT, LINEAR, BEZIER = 0, 1, 2
BREAKDOWN = 2
"""A key's type."""
_HANDLES = ("AUTO_CLAMPED", "ALIGNED", "FREE", "VECTOR")
"""Handle types, which are set key by key: Blender 3.4's `foreach_set` silently skips them.

The first is the default.
"""
_ALIGNED = _HANDLES.index("ALIGNED")

INTERPOLATION = np.int8
"""The type in which Blender stores interpolation. `foreach_set` copies it ten times as fast as any other type."""
_PLAIN = [("co", np.float32, (2,)), ("interpolation", INTERPOLATION)]
_SIDES = ("handle_left", "handle_right")
_HANDLE_TYPES = tuple(f"{side}_type" for side in _SIDES)
_WHOLE = [
    *_PLAIN,
    *((name, np.int32) for name in (*_HANDLE_TYPES, "type", "easing")),
    *((side, np.float32, (2,)) for side in _SIDES),
    *((name, np.float32) for name in ("back", "amplitude", "period")),
]

Frames = Sequence[int] | np.ndarray


def make_plain_keyframes(frames: Frames, values: np.ndarray) -> np.ndarray:
    """Linear keyframes with only the fields that they need, since there may be millions."""
    keys = np.empty(len(frames), _PLAIN)
    keys["co"][:, 0], keys["co"][:, 1], keys["interpolation"] = frames, values, LINEAR
    return keys


def make_keyframes(frames: Frames, values: np.ndarray, interpolation: int = LINEAR) -> np.ndarray:
    keys = np.zeros(len(frames), _WHOLE)
    keys["co"][:, 0], keys["co"][:, 1], keys["interpolation"] = frames, values, interpolation
    for side in _SIDES:
        keys[side] = keys["co"]
    return keys


def key_changes(frames: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Linear keyframes. Of a run of equal values, only the first and the last are keyed."""
    needed, changes = np.ones(len(values), bool), np.diff(values) != 0
    needed[1:-1] = changes[1:] | changes[:-1]
    return make_keyframes(frames[needed], values[needed])


def make_smooth_keyframes(frames: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Bezier keyframes with these `slopes` (change per frame).

    Handles that reach a third of the way to the next key make Blender's Bezier curve a cubic Hermite spline.
    """
    keys, thirds = make_keyframes(frames, values, BEZIER), np.diff(frames) / 3
    for side, reach in zip(_SIDES, (-np.r_[thirds[0], thirds], np.r_[thirds, thirds[-1]]), strict=True):
        keys[side] += np.column_stack([reach, reach * slopes])
        keys[f"{side}_type"] = _ALIGNED
    return keys


def copy_keyframes(curve: FCurve) -> np.ndarray:
    """The curve's keyframes. Automatic handles become aligned, so they stay put when neighbouring keys change."""
    keys = np.zeros(len(curve.keyframe_points), _WHOLE)
    for name in _list_bulk_fields(keys):
        column = np.ascontiguousarray(keys[name])
        curve.keyframe_points.foreach_get(name, column.ravel())
        keys[name] = column
    is_curved = keys["interpolation"] == BEZIER
    for index in np.flatnonzero(is_curved | np.roll(is_curved, 1)).tolist():
        for name in _HANDLE_TYPES:
            kind = getattr(curve.keyframe_points[index], name)
            keys[name][index] = _ALIGNED if kind.startswith("AUTO") else _HANDLES.index(kind)
    return keys


def add_keyframes(curve: FCurve, keys: np.ndarray) -> None:
    """Adds `keys` to a curve that has none."""
    points = curve.keyframe_points
    points.add(len(keys))
    for name in set(_HANDLE_TYPES) & set(keys.dtype.names or ()):
        for index in np.flatnonzero(keys[name]).tolist():
            setattr(points[index], name, _HANDLES[keys[name][index]])
    for name in _list_bulk_fields(keys):
        points.foreach_set(name, np.ascontiguousarray(keys[name]).ravel())
    curve.update()


def _list_bulk_fields(keys: np.ndarray) -> list[str]:
    return [name for name in keys.dtype.names or () if name not in _HANDLE_TYPES]
