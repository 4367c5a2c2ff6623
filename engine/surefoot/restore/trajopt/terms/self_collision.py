"""Terms that keep joints within their range, and limbs out of each other."""

from collections.abc import Iterator

import numpy as np

from ....core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from ....core.scene.anatomy import JOINT_RANGES
from ....core.scene.overlap import find_overlaps
from ..linearisation import TURN_AXES, TURN_JOINTS, TURNS, UNKNOWNS, Linearisation
from ..problem import Constraints, Problem
from ..residuals import DiagonalResiduals, Residuals

_FADE_RADIANS = 0.4


def limit_fixed_axes(rotations: np.ndarray, constraints: Constraints) -> np.ndarray:
    """A copy of `rotations` (T, 22, 3, 3), in range about the axes that are not among the optimiser's unknowns."""
    limited = rotations.copy()
    if constraints.trusts_pose:
        return limited
    turns = matrix_to_rotvec(rotations)
    excess = turns - turns.clip(JOINT_RANGES[..., 0], JOINT_RANGES[..., 1])
    excess[:, TURN_JOINTS, TURN_AXES] = excess[:, constraints.locked] = 0
    # Near half a turn the vector flips, and the joint would pop to its other limit. So the change fades before that.
    excess *= np.clip((np.pi - np.linalg.norm(turns, axis=-1, keepdims=True)) / _FADE_RADIANS, 0, 1)
    past = excess.any(2)
    limited[past] = rotvec_to_matrix((turns - excess)[past])
    return limited


def penalise_joint_limits(problem: Problem, pose: Linearisation) -> Iterator[DiagonalResiduals]:
    excess = np.zeros((len(pose.turns), UNKNOWNS))
    low, high = JOINT_RANGES[TURN_JOINTS, TURN_AXES].T
    if problem.constraints.trusts_pose:
        low, high = np.minimum(low, problem.reference.turns), np.maximum(high, problem.reference.turns)
    excess[:, TURNS] = pose.turns - np.clip(pose.turns, low, high)
    yield DiagonalResiduals(excess, (excess != 0) / problem.tolerances.joint_range)


def penalise_self_collision(problem: Problem, pose: Linearisation) -> Iterator[Residuals]:
    overlaps = find_overlaps(pose.body, pose.points, margin=-problem.settings.allowed_overlap)
    if not len(overlaps.frames):
        return
    depth = (overlaps.depth - problem.settings.allowed_overlap) / problem.tolerances.overlap
    robust = (1 + (depth / 3) ** 2) ** -0.25  # pseudo-Huber: a limb right through another must not distort the pose
    directions = overlaps.normals * robust[:, None] / problem.tolerances.overlap
    carriers = pose.body.point_joints[2 * overlaps.capsules]
    both = pose.jacobian(carriers, overlaps.nearest, directions[:, None], overlaps.frames)
    yield Residuals(overlaps.frames, (robust * depth)[:, None], np.diff(both, axis=1)[:, None])
