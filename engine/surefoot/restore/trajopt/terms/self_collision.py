"""Terms that keep joints within their range, and limbs out of each other."""

from collections.abc import Iterator

import numpy as np

from ....core.scene.anatomy import JOINT_RANGES
from ....core.scene.overlap import find_overlaps
from ..linearisation import TURN_AXES, TURN_JOINTS, TURNS, UNKNOWNS, Linearisation
from ..problem import Problem
from ..residuals import DiagonalResiduals, Residuals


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
