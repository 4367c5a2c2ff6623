"""Left and right exchanged, by reflection in the world's YZ plane."""

import re
from dataclasses import replace

import numpy as np

from .motion import Motion
from .skeleton import JOINT, JOINT_NAMES, Skeleton

_OTHER_SIDE = {"left": "right", "right": "left"}


def swap_sides(name: str) -> str:
    """A joint's or a part's twin."""
    return re.sub("left|right", lambda side: _OTHER_SIDE[side[0]], name)


_MIRRORED_JOINTS = [JOINT[swap_sides(name)] for name in JOINT_NAMES]
_MIRRORED_CAPSULES = [*range(5), *range(13, 21), *range(5, 13)]
"""The trunk's five, then each side's eight."""
_FLIP = np.array([-1.0, 1.0, 1.0])


def mirror_joints(positions: np.ndarray) -> np.ndarray:
    """For positions (..., 22, 3)."""
    return positions[..., _MIRRORED_JOINTS, :] * _FLIP


def mirror_rotations(rotations: np.ndarray) -> np.ndarray:
    """For local rotations (..., 22, 3, 3)."""
    return rotations[..., _MIRRORED_JOINTS, :, :] * np.outer(_FLIP, _FLIP)


def mirror_skeleton(skeleton: Skeleton) -> Skeleton:
    capsules = None if skeleton.capsules is None else skeleton.capsules[_MIRRORED_CAPSULES] * [*_FLIP, *_FLIP, 1]
    return Skeleton(mirror_joints(skeleton.joints), capsules)


def mirror_motion(motion: Motion) -> Motion:
    return replace(
        motion,
        rotations=mirror_rotations(motion.rotations),
        root=motion.root * _FLIP,
        skeleton=mirror_skeleton(motion.skeleton),
        extra_poses=None,
        footage=None,
        supports=None,
    )
