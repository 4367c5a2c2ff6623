"""Terms that put the body on the floor and keep it from sliding."""

from collections.abc import Iterator

import numpy as np

from ....core.motion.transforms import transform_points
from ...contacts.parts import FEET, OTHER_PARTS
from ..linearisation import Linearisation
from ..problem import Problem
from ..residuals import VELOCITY, PointResiduals

UP = np.array([0.0, 0.0, 1.0])


def build_height_rows(pose: Linearisation, errors: np.ndarray, weights: np.ndarray) -> PointResiduals:
    """Residuals for `errors` (T, 42) in the heights of the points."""
    directions = UP[None] if pose.planes is None else pose.uphill[:, :, None]
    return PointResiduals(pose.body.point_joints, pose.points, errors[..., None], weights[..., None], directions)


def penalise_ground_distance(problem: Problem, pose: Linearisation) -> Iterator[PointResiduals]:
    """Nothing sinks, swinging feet clear the floor, each part that is down touches it, and soles lie flat."""
    tolerances, frames = problem.tolerances, np.arange(len(pose.heights))
    limits = np.zeros_like(pose.heights)
    for foot in FEET:
        limits[:, problem.part_points[foot]] = tolerances.clearance * ~problem.plan.down[:, foot, None]
    gaps = pose.heights - limits
    if (terrain := problem.constraints.terrain) and pose.planes is not None:
        # At the foot of a ramp, the plane under a sole runs on below the floor.
        sunk = terrain.floor_height - pose.under[:, pose.body.foot_points, 2]
        gaps[:, pose.body.foot_points] -= sunk.clip(0) * (sunk.min(2, keepdims=True) < 0)

    pulls = problem.flat / (tolerances.flatness * (1 + (gaps / problem.settings.flat_reach) ** 2) ** 0.5)
    for part in FEET + OTHER_PARTS:
        points, down = problem.part_points[part], problem.plan.down[:, part]
        if not down.any():
            continue
        lowest = points[gaps[:, points].argmin(1)]
        pulls[frames[down], lowest[down]] = 1 / tolerances.floor if part in FEET else 0.3 / tolerances.floor
    pulls[gaps < 0] = 1 / tolerances.floor
    # Points just above their limit get curvature but no gradient, which damps their steps without pulling them.
    weights = np.maximum(
        pulls, 0.5 * ~problem.flat * np.clip(1 - gaps / problem.settings.near_limit, 0, 1) ** 2 / tolerances.floor
    )
    yield build_height_rows(pose, gaps * (pulls / np.maximum(weights, 1e-9)) ** 2, weights)


def penalise_sliding(problem: Problem, pose: Linearisation) -> Iterator[PointResiduals]:
    """One point of a planted foot is held still, so that it can roll and pivot. Other parts roll without slipping."""
    tolerances, body, fps = problem.tolerances, pose.body, pose.motion.fps
    frames = np.arange(len(pose.points) - 1)
    radii = body.point_radii.copy()
    radii[body.foot_points] = 0
    moves = problem.plan.ground_moves
    slips = pose.points[1:] - (
        pose.points[:-1] if moves is None else transform_points(moves[:-1, None], pose.points[:-1])
    )
    if problem.plan.down[:, OTHER_PARTS].any():
        slips -= radii[:, None] * np.cross(pose.spins, UP)[:, body.point_joints]
    speeds = np.sqrt(slips[..., 0] ** 2 + slips[..., 1] ** 2) * fps
    heights = np.maximum(pose.heights[1:], pose.heights[:-1])

    pivot_rate = problem.settings.sound_pivot_rate if problem.constraints.trusts_pose else problem.settings.pivot_rate
    weights, planted = np.zeros_like(heights), problem.plan.planted
    for part in FEET + OTHER_PARTS:
        points = problem.part_points[part]
        if not (held := planted[1:, part] & planted[:-1, part]).any():
            continue
        raised = heights[:, points] - heights[:, points].min(1, keepdims=True)
        pivot = points[(np.maximum(raised - 0.003, 0) + 0.02 * speeds[:, points]).argmin(1)]
        if part in FEET:
            pivoting = problem.reference.spins[:, [body.point_joints[points[0]]], 2] * fps / pivot_rate
            weights[:, points] = held[:, None] * (raised < 0.006) / (tolerances.creep * (1 + pivoting**2))
            weights[frames, pivot] = held / tolerances.slide
        else:
            weights[frames, pivot] = held / (tolerances.skid * (1 + (speeds[frames, pivot] / 0.2) ** 2) ** 0.5)

    # A flat sole does not rock either.
    rocking = (problem.flat[1:] & problem.flat[:-1]) / (
        tolerances.creep * (1 + (heights / problem.settings.flat_reach) ** 2)
    )
    weights = fps * np.stack([weights, weights, rocking], axis=-1)
    yield PointResiduals(body.point_joints, pose.points - radii[:, None] * UP, slips, weights, stencil=VELOCITY)
