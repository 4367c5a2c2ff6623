"""Terms for the animator's goals: held poses, and pinned hands and feet."""

from collections.abc import Iterator

import numpy as np

from ....core.scene.pin_points import list_pin_points, locate_pin_points
from ..linearisation import Linearisation
from ..problem import Problem
from ..residuals import DiagonalResiduals, PointResiduals
from .tracking import measure_deviations

_PIN_SLACK = 2.0
"""Times the floor's tolerance. So a pin tightens with the contacts, and gives way to them if it is out of reach."""
_OUTLIER = 0.02
"""Metres from a pin past which its cost grows only linearly."""


def hold_poses(problem: Problem, pose: Linearisation) -> Iterator[DiagonalResiduals]:
    if (goals := problem.constraints.goals) and goals.holds.any():
        yield DiagonalResiduals(measure_deviations(problem, pose), goals.holds)


def hold_pinned_parts(problem: Problem, pose: Linearisation) -> Iterator[PointResiduals]:
    if not (goals := problem.constraints.goals) or np.isnan(goals.places).all():
        return
    places = locate_pin_points(pose.body, pose.points)
    errors = np.nan_to_num(places - goals.places)
    robust = (1 + (errors**2).sum(-1, keepdims=True) / _OUTLIER**2) ** -0.25
    weights = np.isfinite(goals.places) * robust / (_PIN_SLACK * problem.tolerances.floor)
    yield PointResiduals(pose.body.point_joints[list_pin_points(pose.body)[:, 0]], places, errors, weights)


def differentiate_pin_points(pose: Linearisation) -> np.ndarray:
    """(T, 4 x 3, UNKNOWNS)."""
    pairs = np.repeat(list_pin_points(pose.body), 3, axis=0)
    return pose.jacobian(pose.body.point_joints[pairs[:, 0]], pose.points[:, pairs].mean(2), np.tile(np.eye(3), (4, 1)))
