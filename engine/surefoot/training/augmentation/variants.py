"""Motion that no performer of the corpus made. With only forty of them, a network pulls rare poses toward theirs."""

from dataclasses import replace

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_motion
from ...core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...core.motion.skeleton import JOINT_COUNT
from ...restore.repair.parts import ARMS, LEFT_ARM, LEFT_LEG, PART_OF_JOINT, RIGHT_ARM, RIGHT_LEG, TRUNK
from ..data.windows import vary_pace

_BORROWED = ([TRUNK, *ARMS], ARMS, [LEFT_ARM], [RIGHT_ARM], [LEFT_LEG], [RIGHT_LEG])
_LONGEST = 300


def remix_motion(motion: Motion, other: Motion, random: np.random.Generator) -> Motion:
    """Each with some chance: slowed, backwards, with limbs from `other`, wider or narrower, and held another way."""
    motion = vary_pace(motion, random, 0.2)
    if random.random() < 0.15:
        frames = np.arange(0, len(motion) - 1, random.uniform(0.15, 0.6))
        start = random.integers(max(len(frames) - _LONGEST, 0) + 1)
        motion = sample_motion(motion, frames[start : start + _LONGEST], motion.fps)
    if random.random() < 0.15:
        motion = motion[::-1]
    rotations = motion.rotations.copy()
    if random.random() < 0.25:
        joints = np.isin(PART_OF_JOINT, _BORROWED[random.integers(len(_BORROWED))])
        there_and_back = np.arange(len(motion)) * random.choice([0, 1, 1]) + random.integers(len(other))
        frames = np.abs(there_and_back % (2 * len(other) - 2) - len(other) + 1)
        rotations[:, joints] = other.rotations[frames][:, joints]
    if random.random() < 0.6:
        middle = rotations[random.integers(len(motion)), 1:]
        swings = matrix_to_rotvec(transpose(middle) @ rotations[:, 1:]) * random.normal(1, 0.15, (JOINT_COUNT - 1, 1))
        held = random.normal(0, 0.3 * random.random() ** 2 + 0.04, (JOINT_COUNT - 1, 3))
        rotations[:, 1:] = rotvec_to_matrix(held) @ middle @ rotvec_to_matrix(swings)
    tilt = random.normal(0, 1.0 if random.random() < 0.1 else 0.04, 3)
    return replace(motion, rotations=rotations).turned(rotvec_to_matrix(tilt))
