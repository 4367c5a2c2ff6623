"""A file's bones as a `Motion`, in one call."""

import numpy as np

from ..motion.motion import Motion
from .binding import Binding
from .hierarchy import BoneHierarchy
from .mapping import find_joints
from .units import infer_rig_unit


def read_rig(tree: BoneHierarchy, poses: np.ndarray, fps: float, metres: float | None = None) -> tuple[Motion, float]:
    """The motion of the bones' world `poses` (T, B, 4, 4), still in their axes, and the metres in one of their units.

    That is told from the body's size, unless `metres` gives it.
    """
    binding = Binding.from_poses(tree, find_joints(tree), poses)
    metres = metres or infer_rig_unit(binding.rest_joints)
    return binding.read_motion(poses, fps, metres), metres
