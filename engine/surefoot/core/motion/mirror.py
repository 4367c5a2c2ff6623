"""Left and right exchanged, by reflection in the world's YZ plane."""

import re
from dataclasses import replace

import numpy as np

from .motion import Motion
from .skeleton import JOINT, JOINT_NAMES, Skeleton

_OTHER_SIDE = {"left": "right", "right": "left"}
_MIRRORED_JOINTS = [JOINT[re.sub("left|right", lambda side: _OTHER_SIDE[side[0]], name)] for name in JOINT_NAMES]
_FLIP = np.array([-1.0, 1.0, 1.0])


def mirrored_joints(positions: np.ndarray) -> np.ndarray:
    """For positions (..., 22, 3)."""
    return positions[..., _MIRRORED_JOINTS, :] * _FLIP


def mirrored(motion: Motion) -> Motion:
    return replace(
        motion,
        rotations=motion.rotations[:, _MIRRORED_JOINTS] * np.outer(_FLIP, _FLIP),
        root=motion.root * _FLIP,
        skeleton=Skeleton(mirrored_joints(motion.skeleton.joints)),
        extra_poses=None,
        footage=None,
    )
