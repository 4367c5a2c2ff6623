"""A file's face and finger poses have no bones in the imported armature, so its action carries them to the export."""

import numpy as np
from bpy.types import Action

_VALUES_KEY = "surefoot_extra_poses"
_FRAMES_KEY = "surefoot_extra_frames"


def store_extra_poses(action: Action, extra_poses: np.ndarray | None) -> None:
    if extra_poses is not None and extra_poses.size:
        action[_VALUES_KEY] = extra_poses.astype(np.float32).tobytes()
        action[_FRAMES_KEY] = len(extra_poses)


def stored_extra_poses(action: Action | None, frame_count: int) -> np.ndarray | None:
    """None once the clip has been cut or stretched, as they then belong to other frames."""
    if action is None or action.get(_FRAMES_KEY) != frame_count:
        return None
    return np.frombuffer(action[_VALUES_KEY], np.float32).reshape(frame_count, -1, 3).astype(float)
