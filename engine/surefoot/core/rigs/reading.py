"""Map, bind and read a rig in one call, for file formats that store bones."""

import numpy as np

from ..motion.motion import Motion
from .binding import Binding
from .hierarchy import BoneHierarchy
from .mapping import find_joints
from .units import infer_rig_unit


def read_rig(
    hierarchy: BoneHierarchy, poses: np.ndarray, fps: float, metres: float | None = None
) -> tuple[Motion, float]:
    """Return the motion of the bones' world `poses` (T, B, 4, 4), still in their axes, and the metres in their unit.

    The unit is inferred from the body's size, unless `metres` gives it.
    """
    binding = Binding.from_poses(hierarchy, find_joints(hierarchy), poses)
    metres = metres or infer_rig_unit(binding.rest_joints)
    return binding.read_motion(poses, fps, metres), metres
