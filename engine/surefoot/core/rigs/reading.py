"""A file's bones as a `Motion`, in one call."""

import numpy as np

from ..motion.motion import Motion
from .binding import Binding
from .mapping import find_joints
from .tree import Tree
from .units import believable_unit


def read_rig(tree: Tree, poses: np.ndarray, fps: float, metres: float | None = None) -> tuple[Motion, float]:
    """The motion of the bones' world `poses` (T, B, 4, 4), still in their axes, and the metres in one of their units.

    That is told from the body's size, unless `metres` gives it.
    """
    binding = Binding.of(tree, find_joints(tree), poses)
    metres = metres or believable_unit(binding.rest_joints)
    return binding.motion(poses, fps, metres), metres
