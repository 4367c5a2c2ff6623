"""Terms that keep the body a body."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...core.motion.anatomy import JOINT_RANGES
from ...core.motion.overlap import FLESH_GIVE, find_overlaps
from ...core.motion.rotations import matrix_to_rotvec
from .pose import TURN_AXES, TURN_JOINTS, TURNS, UNKNOWNS, Pose
from .problem import Problem
from .solver import DiagonalRows, Rows

ALLOWED_OVERLAP = 0.4 * FLESH_GIVE


def joints_in_range(problem: Problem, pose: Pose) -> Iterator[DiagonalRows]:
    turns = matrix_to_rotvec(pose.motion.rotations)[:, TURN_JOINTS, TURN_AXES]
    excess = np.zeros((len(turns), UNKNOWNS))
    excess[:, TURNS] = turns - np.clip(turns, *JOINT_RANGES[TURN_JOINTS, TURN_AXES].T)
    yield DiagonalRows(excess, (excess != 0) / problem.tolerances.joint_range)


def by_frame(values: np.ndarray, frames: np.ndarray, count: int) -> np.ndarray:
    """A table (count, most in a frame, ...) of `values`, whose `frames` are in order. Zeros fill it up."""
    slots = np.arange(len(frames)) - np.searchsorted(frames, frames)
    table = np.zeros((count, slots.max() + 1, *values.shape[1:]), values.dtype)
    table[frames, slots] = values
    return table


def limbs_apart(problem: Problem, pose: Pose) -> Iterator[Rows]:
    overlaps = find_overlaps(pose.body, pose.points, margin=-ALLOWED_OVERLAP)
    if not len(overlaps.frames):
        return
    table = partial(by_frame, frames=overlaps.frames, count=len(pose.points))
    depth = (overlaps.depth - ALLOWED_OVERLAP) / problem.tolerances.overlap
    give = (1 + (depth / 3) ** 2) ** -0.25  # limbs that pass right through each other must not wrench the pose
    directions = table(overlaps.normals * give[:, None] / problem.tolerances.overlap)
    carriers, places = table(pose.body.point_joints[2 * overlaps.capsules]), table(overlaps.nearest)
    first, second = (pose.jacobian(carriers[..., side], places[:, :, side], directions) for side in (0, 1))
    yield Rows(table(give * depth), (second - first,))
