"""Carries a file's face and finger poses from import to export.

The armature has no bones for them, so its action stores them.
"""

import numpy as np
from bpy.types import Action

from ..bake.records import PUSHED
from ..rig.animation.playback import enclose_spans

_VALUES_KEY = "surefoot_extra_poses"
_FRAMES_KEY = "surefoot_extra_frames"


def store_extra_poses(action: Action, extra_poses: np.ndarray | None) -> None:
    if extra_poses is not None and extra_poses.size:
        action[_VALUES_KEY] = extra_poses.astype(np.float32).tobytes()
        action[_FRAMES_KEY] = len(extra_poses)


def load_extra_poses(action: Action | None, frames: range) -> np.ndarray | None:
    """The poses (T, joints, 3), or None if the clip has been cut or stretched so that they no longer match its frames.

    A response to a push may outlast the clip, and holds the nearest pose meanwhile.
    """
    if action is None:
        return None
    pushed = action.surefoot.source if action.surefoot.kind == PUSHED else None
    own = enclose_spans([tuple(pushed.frame_range)]) if pushed and action.get(_FRAMES_KEY) != len(frames) else frames
    if action.get(_FRAMES_KEY) != len(own) or own[0] not in frames or own[-1] not in frames:
        return None
    poses = np.frombuffer(action[_VALUES_KEY], np.float32).reshape(len(own), -1, 3).astype(float)
    return poses.take(np.array(frames) - own.start, axis=0, mode="clip")
