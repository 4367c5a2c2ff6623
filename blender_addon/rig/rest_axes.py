"""Which way a rig's rest pose stands and faces. Only heads are used: tails and roll say nothing."""

import numpy as np

from ..core.errors import SurefootError
from ..core.motion.skeleton import JOINT

SNAP_DEGREES = 6
"""No real body is quite upright or symmetric, so a direction this near an axis of the armature is that axis."""


def _direction(vector: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(vector)
    if length < 1e-9:
        raise SurefootError("The rest pose has no height or no width. Lay its bones out as a standing body.")
    axis = np.rint(vector / np.abs(vector).max())
    near = np.abs(axis).sum() == 1 and axis @ vector / length > np.cos(np.radians(SNAP_DEGREES))
    return axis if near else vector / length


def rest_axes(heads: np.ndarray) -> np.ndarray:
    """The rotation (3, 3) from armature space to SMPL's rest space, for the 22 joints' heads (22, 3)."""
    at = {name: heads[index] for name, index in JOINT.items()}
    up = _direction(at["neck"] - (at["left_ankle"] + at["right_ankle"]) / 2)
    across = sum(at[f"left_{joint}"] - at[f"right_{joint}"] for joint in ("hip", "shoulder", "elbow", "wrist"))
    ahead = np.cross(_direction(across - (across @ up) * up), up)
    ahead /= np.linalg.norm(ahead)
    return np.array([np.cross(up, ahead), up, ahead])
