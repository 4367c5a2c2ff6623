"""Joint ranges and torque limits. Both are a supple athlete's, so that they restrict no real performance."""

import numpy as np

from ..motion.rotations import matrix_to_rotvec
from ..motion.skeleton import JOINT_NAMES

ADULT_MASS = 70.0
"""kg."""

# For the left side: the range of the rotation vector's X, Y and Z in degrees, then the peak torque about each in N m.
_JOINTS = {
    "pelvis": (((-360, 360), (-360, 360), (-360, 360)), (0, 0, 0)),
    "spine1": (((-45, 90), (-40, 40), (-40, 40)), (400, 200, 300)),
    "spine2": (((-40, 50), (-35, 35), (-35, 35)), (350, 200, 300)),
    "spine3": (((-35, 45), (-30, 30), (-30, 30)), (300, 150, 250)),
    "neck": (((-60, 60), (-65, 65), (-45, 45)), (70, 40, 60)),
    "head": (((-60, 60), (-65, 65), (-45, 45)), (50, 30, 45)),
    "hip": (((-160, 70), (-80, 80), (-55, 110)), (350, 150, 250)),
    "knee": (((-10, 165), (-50, 50), (-50, 50)), (350, 100, 250)),
    "ankle": (((-60, 80), (-70, 70), (-65, 55)), (250, 70, 100)),
    "foot": (((-80, 40), (-35, 35), (-40, 40)), (60, 30, 30)),
    "collar": (((-50, 50), (-85, 45), (-50, 65)), (150, 200, 200)),
    "shoulder": (((-170, 170), (-140, 90), (-110, 110)), (100, 150, 150)),
    "elbow": (((-120, 120), (-165, 15), (-90, 90)), (50, 110, 110)),
    "wrist": (((-130, 130), (-65, 65), (-100, 125)), (25, 45, 45)),
}


def _read_range(name: str) -> np.ndarray:
    limits = np.radians(_JOINTS[name.split("_")[-1]][0])
    if name.startswith("right"):
        limits[1:] = -limits[1:, ::-1]
    return limits


JOINT_RANGES = np.array([_read_range(name) for name in JOINT_NAMES])
"""(22, 3, 2) the least and greatest of each component of a joint's rotation vector, in radians."""
PEAK_TORQUES = np.array([_JOINTS[name.split("_")[-1]][1] for name in JOINT_NAMES], float)
"""(22, 3) N m about each joint's own axes, for an adult."""


def measure_joint_excess(rotations: np.ndarray) -> np.ndarray:
    """(T,) the most degrees by which a joint of `rotations` (T, 22, 3, 3) is past its range, or below 0 if none is."""
    turns = matrix_to_rotvec(rotations)
    return np.degrees(np.maximum(JOINT_RANGES[..., 0] - turns, turns - JOINT_RANGES[..., 1]).max((1, 2)))
