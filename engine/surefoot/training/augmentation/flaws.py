"""Synthetic flaws: the ways in which a capture tool loses track of a body."""

import numpy as np

from ...core.motion.mirror import mirror_rotations
from ...core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...core.motion.skeleton import JOINT_COUNT
from ...restore.repair.parts import ARMS, LEFT_ARM, LEGS, PART_OF_JOINT, PATH, PELVIS, TRUNK
from .capture_errors import draw_smooth_noise

_FLAWED_PARTS = (range(PATH), range(TRUNK, PATH), LEGS, ARMS, [PELVIS], None)
"""The whole body, all but the pelvis, the legs, the arms, the pelvis, or one limb at random."""
_FLAWED_PART_SHARES = (0.6, 0.1, 0.1, 0.04, 0.06, 0.1)
_MIN_JUMP = np.radians(35)
"""Some joint must jump so far at each end of a span, or the flaw could not be seen in the motion alone."""


def add_flaw(rotations: np.ndarray, other_pose: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """`rotations` (T, 22, 3, 3) with one span flawed. `other_pose` (22, 3, 3) is any real pose.

    A flaw may fade into an implausible pose and out again. A flaw with a plausible pose, or in one limb, must jump:
    a smooth change of that kind looks like a gesture, and only the video could show that it is wrong.
    """
    frames = int(np.clip(random.lognormal(2.2, 0.55), 1, 36)) if random.random() < 0.93 else 1
    start = int(random.integers(-frames // 3, len(rotations) - 2 * frames // 3))
    span = np.arange(max(start, 0), min(start + frames, len(rotations)))
    if not len(span):
        return rotations
    group = _FLAWED_PARTS[random.choice(len(_FLAWED_PARTS), p=_FLAWED_PART_SHARES)]
    parts = group or [int(random.integers(LEFT_ARM, PATH))]
    joints = np.isin(PART_OF_JOINT, parts)
    wrong = rotations[span]
    if len(parts) > len(LEGS) and random.random() < 0.7:
        if random.random() < 0.6:  # the tool holds the last pose that it saw
            wrong = rotations[[max(span[0] - 1, 0)] * len(span)]
        envelope = np.sin(np.pi * (span - start + 1) / (frames + 1)) ** random.uniform(0.5, 1.5)
        envelope = np.minimum(envelope * random.choice([1, 1, 1, 2, 50]), 1)[:, None, None]
        wrong = wrong @ rotvec_to_matrix(envelope * _draw_noise(len(span), random.uniform(11, 28), random))
    else:
        wrong = _replace_poses(wrong, other_pose, parts == [PELVIS], random)
        wrong = wrong @ rotvec_to_matrix(_draw_noise(len(span), 12 * random.random() ** 2, random))
        turns = matrix_to_rotvec(transpose(rotations[span]) @ wrong)[:, joints]
        if np.linalg.norm(turns[[0, -1]], axis=-1).max(1).min() < _MIN_JUMP:
            return rotations
    flawed = rotations.copy()
    flawed[span] = np.where(joints[:, None, None], wrong, rotations[span])
    return flawed


def _draw_noise(frames: int, degrees: float, random: np.random.Generator) -> np.ndarray:
    """Rotation vectors (frames, 22, 3): a mix of a constant offset and noise that drifts or shakes."""
    constant_share = random.choice([1, random.random()])
    moving = draw_smooth_noise((frames + 20, JOINT_COUNT, 3), random.choice([0.3, 0.7, 1.5, 4]), random)[10:-10]
    constant = random.normal(size=(JOINT_COUNT, 3))
    return np.radians(degrees) * (constant_share**0.5 * constant + (1 - constant_share) ** 0.5 * moving)


def _replace_poses(
    poses: np.ndarray, other_pose: np.ndarray, turn_pelvis: bool, random: np.random.Generator
) -> np.ndarray:
    """Plausible but wrong poses: facing another way, with left and right swapped, `other_pose`, or the rest pose."""
    wrong, kind = poses.copy(), random.random()
    if turn_pelvis:
        wrong[:, 0] = wrong[:, 0] @ rotvec_to_matrix(random.uniform(0.8, np.pi) * random.normal([0, 1, 0], 0.25))
    elif kind < 0.25:
        wrong[:, 1:] = mirror_rotations(wrong)[:, 1:]
    else:
        wrong[:, 1:] = other_pose[1:] if kind < 0.85 else np.eye(3)
    return wrong
