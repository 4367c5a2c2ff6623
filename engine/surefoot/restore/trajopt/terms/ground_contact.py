"""Terms that put the body on the floor and keep it from sliding."""

from collections.abc import Iterator

import numpy as np

from ....core.motion.rotations import matrix_to_rotvec, transpose
from ...contacts.parts import FEET, OTHER_PARTS
from ..linearisation import Linearisation
from ..problem import Problem
from ..solver import Residuals
from .rows import build_height_rows, pick, select_active

UP = np.array([0.0, 0.0, 1.0])


def penalise_ground_distance(problem: Problem, pose: Linearisation) -> Iterator[Residuals]:
    """Nothing sinks, swinging feet clear the floor, each part that is down touches it, and soles lie flat."""
    tolerances, frames = problem.tolerances, np.arange(len(pose.heights))
    limits = np.zeros_like(pose.heights)
    for foot in FEET:
        limits[:, problem.part_points[foot]] = tolerances.clearance * ~problem.plan.down[:, foot, None]
    gaps = pose.heights - limits

    pulls = problem.flat / (tolerances.flatness * (1 + (gaps / problem.settings.flat_reach) ** 2) ** 0.5)
    for part in FEET + OTHER_PARTS:
        points, down = problem.part_points[part], problem.plan.down[:, part]
        lowest = points[gaps[:, points].argmin(1)]
        pulls[frames[down], lowest[down]] = 1 / tolerances.floor if part in FEET else 0.3 / tolerances.floor
    pulls[gaps < 0] = 1 / tolerances.floor
    # Points just above their limit get curvature but no gradient, which damps their steps without pulling them.
    weights = np.maximum(
        pulls, 0.5 * ~problem.flat * np.clip(1 - gaps / problem.settings.near_limit, 0, 1) ** 2 / tolerances.floor
    )
    yield build_height_rows(pose, gaps * (pulls / np.maximum(weights, 1e-9)) ** 2, weights)


def penalise_sliding(problem: Problem, pose: Linearisation) -> Iterator[Residuals]:
    """One point of a planted foot is held still, so that it can roll and pivot. Other parts roll without slipping."""
    tolerances, body, fps = problem.tolerances, pose.body, pose.motion.fps
    frames = np.arange(len(pose.points) - 1)
    turns = matrix_to_rotvec(pose.rotations[1:] @ transpose(pose.rotations[:-1]))[:, body.point_joints]
    performed = matrix_to_rotvec(problem.reference.rotations[1:] @ transpose(problem.reference.rotations[:-1]))
    radii = body.point_radii.copy()
    radii[body.foot_points] = 0
    slips = np.diff(pose.points, axis=0) - radii[:, None] * np.cross(turns, UP)
    speeds = np.linalg.norm(slips[..., :2], axis=-1) * fps
    heights = np.maximum(pose.heights[1:], pose.heights[:-1])

    pivot_rate = problem.settings.sound_pivot_rate if problem.constraints.trusts_pose else problem.settings.pivot_rate
    weights, planted = np.zeros_like(heights), problem.plan.planted
    for part in FEET + OTHER_PARTS:
        points = problem.part_points[part]
        held = planted[1:, part] & planted[:-1, part]
        raised = heights[:, points] - heights[:, points].min(1, keepdims=True)
        pivot = points[(np.maximum(raised - 0.003, 0) + 0.02 * speeds[:, points]).argmin(1)]
        if part in FEET:
            pivoting = performed[:, [body.point_joints[points[0]]], 2] * fps / pivot_rate
            weights[:, points] = held[:, None] * (raised < 0.006) / (tolerances.creep * (1 + pivoting**2))
            weights[frames, pivot] = held / tolerances.slide
        else:
            weights[frames, pivot] = held / (tolerances.skid * (1 + (speeds[frames, pivot] / 0.2) ** 2) ** 0.5)

    # A flat sole does not rock either.
    rocking = (problem.flat[1:] & problem.flat[:-1]) / (
        tolerances.creep * (1 + (heights / problem.settings.flat_reach) ** 2)
    )
    weights = np.stack([weights, weights, rocking], axis=-1).reshape(len(frames), -1)
    rows = select_active(weights)
    used, directions = rows // 3, np.eye(3)[rows % 3] * fps * pick(weights, rows)[..., None]
    places = pose.points - radii[:, None] * UP
    before, after = (
        pose.jacobian(body.point_joints[used], pick(places[side], used), directions, side)
        for side in (slice(None, -1), slice(1, None))
    )
    yield Residuals((pick(slips, used) * directions).sum(-1), (-before, after))
