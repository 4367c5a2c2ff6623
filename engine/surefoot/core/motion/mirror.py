"""Left and right exchanged, by reflection in the world's YZ plane."""

import re
from dataclasses import replace

import numpy as np

from .motion import Motion
from .skeleton import JOINT, JOINT_NAMES, Skeleton

_OTHER_SIDE = {"left": "right", "right": "left"}
_MIRRORED_JOINTS = [JOINT[re.sub("left|right", lambda side: _OTHER_SIDE[side[0]], name)] for name in JOINT_NAMES]
_MIRRORED_CAPSULES = [*range(5), *range(13, 21), *range(5, 13)]
"""The trunk's five, then each side's eight."""
_FLIP = np.array([-1.0, 1.0, 1.0])


def mirrored_joints(positions: np.ndarray) -> np.ndarray:
    """For positions (..., 22, 3)."""
    return positions[..., _MIRRORED_JOINTS, :] * _FLIP


def mirrored_rotations(rotations: np.ndarray) -> np.ndarray:
    """For local rotations (..., 22, 3, 3)."""
    return rotations[..., _MIRRORED_JOINTS, :, :] * np.outer(_FLIP, _FLIP)


def mirrored_skeleton(skeleton: Skeleton) -> Skeleton:
    flesh = None if skeleton.flesh is None else skeleton.flesh[_MIRRORED_CAPSULES] * [*_FLIP, *_FLIP, 1]
    return Skeleton(mirrored_joints(skeleton.joints), flesh)


def mirrored(motion: Motion) -> Motion:
    return replace(
        motion,
        rotations=mirrored_rotations(motion.rotations),
        root=motion.root * _FLIP,
        skeleton=mirrored_skeleton(motion.skeleton),
        extra_poses=None,
        footage=None,
    )
