"""Variants of the corpus's motions and skeletons.

The corpus has only forty performers. Without variants, a network pulls rare poses toward theirs.
"""

from dataclasses import replace

import numpy as np

from ...core.motion.mirror import mirror_joints, mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_motion
from ...core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...core.motion.skeleton import JOINT_COUNT, Skeleton
from ...restore.repair.parts import ARMS, LEFT_ARM, LEFT_LEG, PART_OF_JOINT, RIGHT_ARM, RIGHT_LEG, TRUNK
from ..data.corpus import scale_to_adult

_BORROWED_PARTS = ([TRUNK, *ARMS], ARMS, [LEFT_ARM], [RIGHT_ARM], [LEFT_LEG], [RIGHT_LEG])
_MAX_SLOWED_FRAMES = 300
_MAX_JOINT_NOISE = 0.01
"""Metres: the largest standard deviation by which a skeleton's rest joints are moved."""


def vary_pace(motion: Motion, random: np.random.Generator, log_spread: float = 0.12) -> Motion:
    """`motion` at an adult's size and a log-normal playback speed, mirrored half the time."""
    pace = np.exp(random.normal(log_spread / 4, log_spread))
    motion = sample_motion(scale_to_adult(motion), np.arange(0, len(motion) - 1, pace), motion.fps)
    return mirror_motion(motion) if random.random() < 0.5 else motion


def remix_motion(motion: Motion, other: Motion, random: np.random.Generator) -> Motion:
    """A motion that nobody performed: `motion` at another pace, with a random choice of the changes below."""
    motion = vary_pace(motion, random, 0.2)
    if random.random() < 0.15:  # slow motion
        frames = np.arange(0, len(motion) - 1, random.uniform(0.15, 0.6))
        start = random.integers(max(len(frames) - _MAX_SLOWED_FRAMES, 0) + 1)
        motion = sample_motion(motion, frames[start : start + _MAX_SLOWED_FRAMES], motion.fps)
    if random.random() < 0.15:
        motion = motion[::-1]
    rotations = motion.rotations.copy()
    if random.random() < 0.25:  # limbs from `other`, frozen or played back and forth
        joints = np.isin(PART_OF_JOINT, _BORROWED_PARTS[random.integers(len(_BORROWED_PARTS))])
        clock = np.arange(len(motion)) * random.choice([0, 1, 1]) + random.integers(len(other))
        frames = np.abs(clock % (2 * len(other) - 2) - len(other) + 1)
        rotations[:, joints] = other.rotations[frames][:, joints]
    if random.random() < 0.6:  # wider or narrower swings, about another posture
        middle = rotations[random.integers(len(motion)), 1:]
        swings = matrix_to_rotvec(transpose(middle) @ rotations[:, 1:]) * random.normal(1, 0.15, (JOINT_COUNT - 1, 1))
        posture = random.normal(0, 0.3 * random.random() ** 2 + 0.04, (JOINT_COUNT - 1, 3))
        rotations[:, 1:] = rotvec_to_matrix(posture) @ middle @ rotvec_to_matrix(swings)
    tilt = random.normal(0, 1.0 if random.random() < 0.1 else 0.04, 3)
    return replace(motion, rotations=rotations).turned(rotvec_to_matrix(tilt))


def draw_skeleton(motions: list[Motion], random: np.random.Generator) -> Skeleton:
    """An adult-sized skeleton between a performer's and the mean one, with noise, and mirrored half the time."""
    performer, share = motions[random.integers(len(motions))].skeleton, random.random()
    joints = share * performer.joints / performer.size + (1 - share) * Skeleton.mean().joints
    joints = joints + random.normal(0, _MAX_JOINT_NOISE * random.random(), joints.shape)
    return Skeleton((mirror_joints(joints) if random.random() < 0.5 else joints) / Skeleton(joints).size)
