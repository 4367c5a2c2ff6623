"""Finds the key poses of a hand-keyed clip, and turns a character's settings into options."""

from typing import Any

import numpy as np
from bpy.types import FCurve

from ...bake.clip import ArmatureClip, list_body_paths
from ...rig.animation.playback import list_action_curves, list_playing_strips
from ...ui.properties import read_option_values

CLOSEST_KEYS = 0.12
"""Seconds. A curve whose keys are closer than this on average was baked or captured."""
POSE_SHARE = 0.25
"""A frame with fewer keys than this share of the fullest frame's only offsets a few curves, and is no key pose."""


def read_keyed_options(clip: ArmatureClip) -> dict[str, Any]:
    """The character's arguments for `Options`, pins aside."""
    settings = clip.armature.surefoot_keyed
    options = read_option_values(settings)
    del options["jumps"]
    keyed, poses = ((), ()) if settings.source == "CAPTURED" else find_key_frames(clip)
    if not keyed and settings.source != "KEYED":
        return options
    return options | {"key_frames": keyed, "held_frames": poses * settings.hold_poses, "jumps": settings.jumps.lower()}


def find_key_frames(clip: ArmatureClip) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The clip's rows that have a key on the body, and those that are key poses. None unless its keys are sparse."""
    frames, paths = clip.setup.frames, list_body_paths(clip.setup.rig)
    with clip.make_copy() as copy:
        curves = [curve for curve in list_action_curves(copy) if curve.data_path.startswith(paths) and not curve.mute]
        most = 1 + max((len(frames) - 1) / clip.setup.fps / CLOSEST_KEYS, 1)
        if list_playing_strips(copy) or any(len(each.keyframe_points) > most or each.sampled_points for each in curves):
            return (), ()
        keys = [_read_keys(curve) for curve in curves if len(curve.keyframe_points) > 1]
    rows, is_pose = np.concatenate(keys, axis=1)
    rows -= frames.start
    counts = np.bincount(rows, is_pose)
    return tuple(np.unique(rows).tolist()), tuple(np.flatnonzero(counts > POSE_SHARE * counts.max()).tolist())


def _read_keys(curve: FCurve) -> np.ndarray:
    """(2, N) each key's frame, and whether its type is that of a pose."""
    points = curve.keyframe_points
    points.foreach_get("co", places := np.empty(2 * len(points), np.float32))
    return np.array([places[::2].round(), [key.type not in ("BREAKDOWN", "JITTER") for key in points]], int)
