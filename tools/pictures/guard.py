"""A clip that stands in a boxer's guard, and bobs."""

from dataclasses import replace

import numpy as np

from surefoot.core.drop.walk import generate_walk
from surefoot.core.motion.leg_ik import ANKLES, solve_leg_ik
from surefoot.core.motion.motion import Motion
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT

_POSE = {
    "spine2": (7, -6, 0), "spine3": (4, -6, 0), "neck": (6, 8, 0),
    "left_collar": (0, -14, 0), "left_shoulder": (-2, -52, -52), "left_elbow": (0, -122, 0),
    "right_collar": (0, 10, 0), "right_shoulder": (2, 42, 58), "right_elbow": (0, 132, 0),
}  # fmt: skip
"""Rotation vectors, in degrees."""
_FEET = (0.03, -0.14, 0), (-0.04, 0.14, 0)
_CROUCH, _BOB, _BOBS_A_SECOND = 0.05, 0.012, 1.2


def make_guard_clip(seconds: float, fps: float = 30) -> Motion:
    """It faces -Y."""
    stance = generate_walk(seconds, target=(0, 0), stands_for=seconds, fps=fps)
    (positions, world), rotations = stance.in_world(), stance.rotations.copy()
    for name, turn in _POSE.items():
        rotations[:, JOINT[name]] = rotvec_to_matrix(np.radians(turn))
    heights = _BOB * np.cos(2 * np.pi * _BOBS_A_SECOND * np.arange(len(stance)) / fps) - _CROUCH
    guard = replace(stance, rotations=rotations).shifted(np.outer(heights, (0, 0, 1)))
    return solve_leg_ik(guard, positions[:, ANKLES] + _FEET, world[:, ANKLES])
