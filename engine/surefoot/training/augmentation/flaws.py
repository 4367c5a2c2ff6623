"""The ways in which capture tools lose a body, put on studio motion."""

import numpy as np

from ...core.motion.mirror import mirror_rotations
from ...core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...core.motion.skeleton import JOINT_COUNT
from ...restore.repair.parts import ARMS, LEFT_ARM, LEGS, PART_OF_JOINT, PATH, PELVIS, TRUNK
from .capture_errors import draw_smooth_noise

_GROUPS = (range(PATH), range(TRUNK, PATH), LEGS, ARMS, [PELVIS], None)
_GROUP_SHARES = (0.6, 0.1, 0.1, 0.04, 0.06, 0.1)


def add_flaw(rotations: np.ndarray, other_pose: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """`rotations` (T, 22, 3, 3) with one span broken. `other_pose` (22, 3, 3) is any real one.

    A tool can slide into a senseless pose and out again. Into a sensible one, or with one limb, it must jump: smoothly
    done, that is a gesture, and only the video can tell.
    """
    frames = int(np.clip(random.lognormal(2.2, 0.55), 1, 36)) if random.random() < 0.93 else 1
    start = int(random.integers(-frames // 3, len(rotations) - 2 * frames // 3))
    span = np.arange(max(start, 0), min(start + frames, len(rotations)))
    if not len(span):
        return rotations
    parts = _GROUPS[random.choice(len(_GROUPS), p=_GROUP_SHARES)] or [int(random.integers(LEFT_ARM, PATH))]
    wrong = rotations[span]
    if len(parts) > len(LEGS) and random.random() < 0.7:
        if random.random() < 0.6:  # it holds on to the last pose that it saw
            wrong = rotations[[max(span[0] - 1, 0)] * len(span)]
        envelope = np.sin(np.pi * (span - start + 1) / (frames + 1)) ** random.uniform(0.5, 1.5)
        envelope = np.minimum(envelope * random.choice([1, 1, 1, 2, 50]), 1)[:, None, None]
        wrong = wrong @ rotvec_to_matrix(envelope * _noise(len(span), random.uniform(11, 28), random))
    else:
        wrong = _other_poses(wrong, other_pose, parts == [PELVIS], random)
        wrong = wrong @ rotvec_to_matrix(_noise(len(span), 12 * random.random() ** 2, random))
        turns = matrix_to_rotvec(transpose(rotations[span]) @ wrong)[:, np.isin(PART_OF_JOINT, parts)]
        if np.linalg.norm(turns[[0, -1]], axis=-1).max(1).min() < np.radians(35):  # no jump to see
            return rotations
    broken = rotations.copy()
    broken[span] = np.where(np.isin(PART_OF_JOINT, parts)[:, None, None], wrong, rotations[span])
    return broken


def _noise(frames: int, degrees: float, random: np.random.Generator) -> np.ndarray:
    """Rotation vectors (frames, 22, 3) that stay, wander or shake."""
    staying = random.choice([1, random.random()])
    moving = draw_smooth_noise((frames + 20, JOINT_COUNT, 3), random.choice([0.3, 0.7, 1.5, 4]), random)[10:-10]
    return np.radians(degrees) * (staying**0.5 * random.normal(size=(JOINT_COUNT, 3)) + (1 - staying) ** 0.5 * moving)


def _other_poses(poses: np.ndarray, other_pose: np.ndarray, turned: bool, random: np.random.Generator) -> np.ndarray:
    wrong, kind = poses.copy(), random.random()
    if turned:
        wrong[:, 0] = wrong[:, 0] @ rotvec_to_matrix(random.uniform(0.8, np.pi) * random.normal([0, 1, 0], 0.25))
    elif kind < 0.25:  # left taken for right
        wrong[:, 1:] = mirror_rotations(wrong)[:, 1:]
    else:
        wrong[:, 1:] = other_pose[1:] if kind < 0.85 else np.eye(3)
    return wrong
