"""Collapse: a standing body that goes limp does so from the knees, and turns as it sinks.

With no muscles at all it would fold straight down onto its heels, or go over like a plank.
"""

import math

import numpy as np

from ...motion.rotations import matrix_to_quaternion, rotvec_to_matrix
from ...motion.skeleton import JOINT_NAMES
from ..character.particle_body import ParticleBody
from ..character.particles import UP
from ..rigid.body import RigidDrive, RootHold
from ..rigid.joints import mirror_angles, write_angles
from ..rigid.stepping import RigidInputs
from .gesture import ease

# Both turn to the left.
_ONTO_KNEES = write_angles(
    spine1=(12, 6, -6), spine2=(10, 8, -5), spine3=(8, 6, 0), neck=(25, 5, -10), head=(15, 0, -8),
    left_hip=(-22, 0, 6), left_knee=(100, 0, 0), right_hip=(-28, 0, 6), right_knee=(92, 0, 0), ankle=(-10, 0, 0),
)  # fmt: skip
_ONTO_SEAT = write_angles(
    spine1=(18, 10, 0), spine2=(10, 12, 0), spine3=(6, 10, 0), neck=(8, 20, 0), head=(0, 20, 0),
    left_hip=(-70, 15, 12), left_knee=(95, 0, 0), right_hip=(-45, 0, 4), right_knee=(40, 0, 0),
)  # fmt: skip
_TONES = {"hip": 0.8, "knee": 0.8, "ankle": 0.2, "shoulder": 0.5, "elbow": 0.8, "neck": 0.5, "head": 0.5}
_TONE = np.array([_TONES.get(name.split("_")[-1], 0.4) for name in JOINT_NAMES])
_IS_ARM = np.array([name.endswith(("collar", "shoulder", "elbow", "wrist")) for name in JOINT_NAMES])[:, None]


def weigh_collapse(body: ParticleBody, strength: float, seconds: float) -> float:
    """The share of the collapse's muscle tone that is left `seconds` into a fall."""
    fading = ease(2 - 2 * seconds / body.settings.acting.collapsing_seconds)
    return fading * max(1 - 4 * strength, 0) * min(4 * body.character.acting, 1)


def collapse(inputs: RigidInputs, along: np.ndarray, seconds: float, style: float) -> RigidDrive:
    """`along` (3,) is the way that it falls, and is shorter than 1 while that is in doubt."""
    state, present, tuning = inputs.state, inputs.rigid.angles, inputs.body.settings.acting
    left, _, ahead = state.world[0].T
    backward, side = ease(-1.6 * along @ ahead - 0.3), math.copysign(1, style)
    pose = _ONTO_KNEES + backward * (_ONTO_SEAT - _ONTO_KNEES)
    pose = pose if side > 0 else mirror_angles(pose)
    angles = np.where(_IS_ARM, present, present + ease(seconds / 0.45 + 0.3) * (pose - present))
    tipping = (1 - backward) * ((1.2 - abs(style)) * left - side * (0.2 + abs(style)) * ahead)
    turn = 0.1 * tipping + side * (0.05 + 0.22 * abs(style) * (0.4 + backward)) * UP
    turned = matrix_to_quaternion(rotvec_to_matrix(turn) @ state.world[0])
    return RigidDrive(angles, _TONE, hold=RootHold(state.root, turned, turning=tuning.collapsing_turn))
