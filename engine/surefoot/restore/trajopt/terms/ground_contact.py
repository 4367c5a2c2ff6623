"""Terms that put the body on the floor and keep it from sliding."""

from collections.abc import Iterator

import numpy as np

from ....core.motion.rotations import matrix_to_rotvec, transpose
from ...contacts.parts import FEET, OTHER_PARTS
from ..linearisation import Linearisation
from ..problem import Problem
from ..solver import Residuals
from .rows import build_height_rows, pick, select_active

NEAR = 0.004
"""Metres. Points this close to their limit are held back from it, or steps would zigzag across it."""
FLAT_REACH = 0.01
"""Metres. Below this height a planted sole's points snap to the floor; above it they are drawn down ever less."""
PIVOT_RATE = 0.7
"""rad/s about the vertical at which a planted foot is clearly pivoting."""
UP = np.array([0.0, 0.0, 1.0])


def penalise_ground_distance(problem: Problem, pose: Linearisation) -> Iterator[Residuals]:
    """Nothing sinks, swinging feet clear the floor, each part that is down touches it, and soles lie flat."""
    allow, frames = problem.tolerances, np.arange(len(pose.heights))
    limits = np.zeros_like(pose.heights)
    for foot in FEET:
        limits[:, problem.members[foot]] = allow.clearance * ~problem.plan.down[:, foot, None]
    gaps = pose.heights - limits

    pulls = problem.flat / (allow.flatness * (1 + (gaps / FLAT_REACH) ** 2) ** 0.5)
    for part in FEET + OTHER_PARTS:
        points, down = problem.members[part], problem.plan.down[:, part]
        lowest = points[gaps[:, points].argmin(1)]
        pulls[frames[down], lowest[down]] = 1 / allow.floor if part in FEET else 0.3 / allow.floor
    pulls[gaps < 0] = 1 / allow.floor
    weights = np.maximum(pulls, 0.5 * ~problem.flat * np.clip(1 - gaps / NEAR, 0, 1) ** 2 / allow.floor)
    yield build_height_rows(pose, gaps * (pulls / np.maximum(weights, 1e-9)) ** 2, weights)


def penalise_sliding(problem: Problem, pose: Linearisation) -> Iterator[Residuals]:
    """A planted foot has one point that stays exactly, so it can roll and pivot. Other parts roll without slipping."""
    allow, body, fps = problem.tolerances, pose.body, pose.motion.fps
    frames = np.arange(len(pose.points) - 1)
    turns = matrix_to_rotvec(pose.rotations[1:] @ transpose(pose.rotations[:-1]))[:, body.point_joints]
    radii = body.point_radii.copy()
    radii[body.foot_points] = 0
    slips = np.diff(pose.points, axis=0) - radii[:, None] * np.cross(turns, UP)
    speeds = np.linalg.norm(slips[..., :2], axis=-1) * fps
    heights = np.maximum(pose.heights[1:], pose.heights[:-1])

    weights, planted = np.zeros_like(heights), problem.plan.planted
    for part in FEET + OTHER_PARTS:
        points = problem.members[part]
        held = planted[1:, part] & planted[:-1, part]
        raised = heights[:, points] - heights[:, points].min(1, keepdims=True)
        pivot = points[(np.maximum(raised - 0.003, 0) + 0.02 * speeds[:, points]).argmin(1)]
        if part in FEET:
            pivoting = turns[:, points[:1], 2] * fps / PIVOT_RATE
            weights[:, points] = held[:, None] * (raised < 0.006) / (allow.creep * (1 + pivoting**2))
            weights[frames, pivot] = held / allow.slide
        else:
            weights[frames, pivot] = held / (allow.skid * (1 + (speeds[frames, pivot] / 0.2) ** 2) ** 0.5)

    # A flat sole does not rock either.
    rocking = (problem.flat[1:] & problem.flat[:-1]) / (allow.creep * (1 + (heights / FLAT_REACH) ** 2))
    weights = np.stack([weights, weights, rocking], axis=-1).reshape(len(frames), -1)
    rows = select_active(weights)
    used, directions = rows // 3, np.eye(3)[rows % 3] * fps * pick(weights, rows)[..., None]
    places = pose.points - radii[:, None] * UP
    before, after = (
        pose.jacobian(body.point_joints[used], pick(places[side], used), directions, side)
        for side in (slice(None, -1), slice(1, None))
    )
    yield Residuals((pick(slips, used) * directions).sum(-1), (-before, after))
