"""The parts of a frame that are scored and regenerated separately: six body parts, and then the path."""

import numpy as np

from ...core.motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT

PART_NAMES = ("pelvis", "trunk", "left_arm", "right_arm", "left_leg", "right_leg", "path")
PELVIS, TRUNK, LEFT_ARM, RIGHT_ARM, LEFT_LEG, RIGHT_LEG, PATH = range(len(PART_NAMES))
"""`PATH` comes last, so it is also the number of body parts."""
ARMS, LEGS = [LEFT_ARM, RIGHT_ARM], [LEFT_LEG, RIGHT_LEG]


def _assign_joints() -> np.ndarray:
    parts = np.full(JOINT_COUNT, PELVIS)
    for part, top in enumerate(("spine1", "left_collar", "right_collar", "left_hip", "right_hip"), start=TRUNK):
        parts[ANCESTRY[:, JOINT[top]] > 0] = part
    return parts


PART_OF_JOINT = _assign_joints()
"""(22,). The path has no joint: it is the pelvis's position."""


def find_hidden_poses(hidden: np.ndarray) -> np.ndarray:
    """(...) bool, where `hidden` (..., parts) marks every body part."""
    return hidden[..., :PATH].min(-1)
