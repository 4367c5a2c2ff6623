"""Terms that keep joints within their range, and limbs out of each other."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ....core.motion.rotations import matrix_to_rotvec
from ....core.scene.anatomy import JOINT_RANGES
from ....core.scene.overlap import find_overlaps
from ..linearisation import TURN_AXES, TURN_JOINTS, TURNS, UNKNOWNS, Linearisation
from ..problem import Problem
from ..solver import DiagonalResiduals, Residuals
from .rows import group_by_frame


def penalise_joint_limits(problem: Problem, pose: Linearisation) -> Iterator[DiagonalResiduals]:
    turns = matrix_to_rotvec(pose.motion.rotations)[:, TURN_JOINTS, TURN_AXES]
    excess = np.zeros((len(turns), UNKNOWNS))
    low, high = JOINT_RANGES[TURN_JOINTS, TURN_AXES].T
    if problem.constraints.trusts_pose:
        performed = matrix_to_rotvec(problem.reference.motion.rotations)[:, TURN_JOINTS, TURN_AXES]
        low, high = np.minimum(low, performed), np.maximum(high, performed)
    excess[:, TURNS] = turns - np.clip(turns, low, high)
    yield DiagonalResiduals(excess, (excess != 0) / problem.tolerances.joint_range)


def penalise_self_collision(problem: Problem, pose: Linearisation) -> Iterator[Residuals]:
    overlaps = find_overlaps(pose.body, pose.points, margin=-problem.settings.allowed_overlap)
    if not len(overlaps.frames):
        return
    table = partial(group_by_frame, frames=overlaps.frames, count=len(pose.points))
    depth = (overlaps.depth - problem.settings.allowed_overlap) / problem.tolerances.overlap
    robust = (1 + (depth / 3) ** 2) ** -0.25  # pseudo-Huber: a limb right through another must not distort the pose
    directions = table(overlaps.normals * robust[:, None] / problem.tolerances.overlap)
    carriers, places = table(pose.body.point_joints[2 * overlaps.capsules]), table(overlaps.nearest)
    first, second = (pose.jacobian(carriers[..., side], places[:, :, side], directions) for side in (0, 1))
    yield Residuals(table(robust * depth), (second - first,))
