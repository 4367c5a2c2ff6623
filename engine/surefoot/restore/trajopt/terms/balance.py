"""The term that makes momentum obey the floor: flight is ballistic, and weight stays over the support."""

from collections.abc import Iterator

import numpy as np

from ....core.motion.rotations import rotate, transpose
from ....core.scene.body import GRAVITY
from ....core.scene.friction import build_friction_rays, compute_ray_wrenches, compute_required_wrench
from ..linearisation import Linearisation
from ..problem import Problem
from ..solver import ACCELERATION, Residuals, apply_stencil
from .rows import build_height_rows, pick, select_active

RAYS = build_friction_rays(0.9)
FORCE_PRICE = 2e-3
"""Of a push from a point on the floor, where one from nowhere costs 1. It spreads weight over the whole support."""
EDGE_PRICE = 0.1
"""Added in the first and last frame of a contact, since a real push builds up and dies away."""
REACH = 2.0
"""In force tolerances times metres: the height at which a push from a point costs as much as one from nowhere."""
HOPELESS_FORCE = 0.3
"""Body weights. Past this, the cost of an unexplained force grows only linearly."""
STEP_DAMPING = 0.01
_NEWTON_STEPS = 12


def penalise_imbalance(problem: Problem, pose: Linearisation) -> Iterator[Residuals]:
    """The floor's forces are solved for in each frame and eliminated, which leaves six residuals a frame.

    A point can push from a little above the floor at a price, so the dynamics draw down the points they need.
    """
    body, fps, tolerance = pose.body, pose.motion.fps, problem.tolerances.force
    inner = slice(1, -1)
    points = pose.points[inner]
    needed = compute_required_wrench(body, points, apply_stencil(ACCELERATION, pose.points) * fps**2)
    centres = body.centre_of_mass(pose.points)[:, None]

    used = select_active(problem.resting[inner])
    reach = REACH * tolerance
    prices = FORCE_PRICE + (np.maximum(pick(pose.heights[inner], used), 0) / reach) ** 2
    lasting = problem.resting[2:] & problem.resting[:-2]
    prices += EDGE_PRICE * ~pick(lasting, used)
    ease = np.repeat(pick(problem.resting[inner], used) / prices, len(RAYS), axis=1)
    wrenches = compute_ray_wrenches(pick(pose.under[inner], used) - centres[inner], RAYS)
    missing, pushes, stiffness = _solve_contact_forces(needed, wrenches, ease)
    pushes = pushes.reshape(*used.shape, len(RAYS))
    forces, efforts = np.zeros_like(points), np.zeros_like(pose.heights)
    rows = np.arange(len(used))[:, None]
    forces[rows, used] = pushes @ RAYS
    weight = (1 + (missing**2).sum(1, keepdims=True) / HOPELESS_FORCE**2) ** -0.25 / tolerance
    weight[problem.plan.held_up[inner]] = 0
    efforts[rows + 1, used] = weight * np.linalg.norm(pushes, axis=-1) / reach
    yield build_height_rows(pose, np.maximum(pose.heights, 0), efforts)

    masses = body.point_shares[:, None] * fps**2 / GRAVITY
    arms = masses * (pose.points - centres)
    linear = pose.weighted_jacobian(masses[:, 0])
    levers = forces - body.point_shares[:, None] * forces.sum(1, keepdims=True) - arms[2:] - arms[:-2]
    sides = (slice(None, -2), inner, slice(2, None))
    jacobians = [
        np.concatenate([factor * linear[side], pose.moment_jacobian(lever, side)], axis=1)
        for factor, side, lever in zip(ACCELERATION, sides, (arms[inner], levers, arms[inner]), strict=True)
    ]
    # The curvature is a little more than the true one, since a step can leave the friction cones that it starts in.
    root = transpose(np.linalg.cholesky(np.linalg.inv(stiffness) + STEP_DAMPING * np.eye(6)))
    residuals = np.linalg.solve(transpose(root), missing[..., None])[..., 0]
    yield Residuals(weight * residuals, tuple(weight[..., None] * root @ jacobian for jacobian in jacobians))


def _solve_contact_forces(needed: np.ndarray, wrenches: np.ndarray, ease: np.ndarray) -> tuple[np.ndarray, ...]:
    """Minimise |needed - pushes @ wrenches|^2 + sum(pushes^2 / ease) over pushes >= 0, by Newton's method on its dual.

    Returns what is left of `needed` (T, 6), the pushes (T, K), and the dual's Hessian (T, 6, 6).
    """
    missing = np.zeros_like(needed)
    lengths = 0.5 ** np.arange(7)[:, None, None]
    stiffness = np.empty((len(needed), 6, 6))
    going = np.arange(len(needed))
    for _ in range(_NEWTON_STEPS):
        columns, slack, current, target = wrenches[going], ease[going], missing[going], needed[going]
        along = rotate(columns, current)
        active = slack * (along >= 0)
        stiffness[going] = np.eye(6) + transpose(columns * active[..., None]) @ columns
        change = np.linalg.solve(stiffness[going], target[..., None])[..., 0] - current
        trials = current + lengths * change
        pressed = np.maximum(along + lengths * rotate(columns, change), 0)
        best = (((trials - target) ** 2).sum(-1) + (slack * pressed**2).sum(-1)).argmin(0)
        missing[going] = trials[best, np.arange(len(going))]
        going = going[np.abs(change).max(1) > 1e-6]
        if not len(going):
            break
    return missing, ease * np.maximum(rotate(wrenches, missing), 0), stiffness
