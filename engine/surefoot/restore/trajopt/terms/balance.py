"""The balance term: momentum may change only by gravity and by contact forces inside their friction cones.

Derivation, for one frame. Forces are in body weights, and torques are about the centre of mass c, over 1 m.

1. The body is point masses m_i at x_i, with accelerations a_i from second differences over the frames t - 1, t, t + 1.
   By Newton and Euler, the ground must supply the wrench

       b = [ sum f_i ,  sum (x_i - c) x f_i ],      f_i = m_i (a_i / g + z).

2. Each point that is down can push along the edges of its friction pyramid. With the edges' unit wrenches as the
   columns of A, and their magnitudes p >= 0, the ground supplies A p. The frame's cost is the best that it can do:

       E(b) = min over p >= 0 of  |b - A p|^2 + sum price_k p_k^2.

   The price makes the minimum unique. It grows with a point's height squared, so a point just above the ground can
   push too, at a cost that falls as the point comes down. In flight A is empty, and E = |b|^2 asks for a ballistic arc.

3. Let r = b - A p be the residual wrench. Setting the derivative in each p_k to zero gives

       p_k = max(A_k . r, 0) / price_k,      so      b = S r,      S = I + sum over pushing edges of A_k A_k' / price_k.

   That is six equations, however many contacts there are, and `_solve_contact_forces` solves them by Newton's method.

4. Substituting, E = b' S^-1 b while the same edges push. So the forces are eliminated: E has gradient 2 r and Hessian
   2 S^-1 in b. With L L' = S^-1 + damping, the residual L^-1 r and the Jacobian L' db/dq give Gauss-Newton exactly that
   gradient, and slightly more than that curvature.

5. db/dq has a block for each of the three frames. The force is linear in the points. The torque is a sum of cross
   products of points, so each block is `moment_jacobian` of suitable levers: the arms m_i (x_i - c) / (g h^2) of the
   middle frame for the outer frames; and for the middle frame, minus the arms of the outer ones. The middle frame also
   moves the places where the contact forces act, and c, which adds those forces to its levers.

6. A point's price depends on its height, which gives a second set of residuals: height times force, for each point.
"""

from collections.abc import Iterator

import numpy as np

from ....core.motion.rotations import rotate, transpose
from ....core.scene.body import GRAVITY
from ....core.scene.friction import build_friction_rays, compute_ray_wrenches, compute_required_wrench
from ..linearisation import Linearisation
from ..problem import Problem
from ..solver import ACCELERATION, Residuals, apply_stencil
from .rows import build_height_rows, pick, select_active

_NEWTON_STEPS = 12


def penalise_imbalance(problem: Problem, pose: Linearisation) -> Iterator[Residuals]:
    """The numbers in the comments are the steps of the derivation above."""
    body, fps, tolerance, settings = pose.body, pose.motion.fps, problem.tolerances.force, problem.settings
    inner, rays = slice(1, -1), build_friction_rays(settings.friction)

    # 1 to 3: the required wrench, and the contact forces that come nearest to it.
    points = pose.points[inner]
    required = compute_required_wrench(body, points, apply_stencil(ACCELERATION, pose.points) * fps**2)
    centres = body.centre_of_mass(pose.points)[:, None]
    used = select_active(problem.resting[inner])
    reach = settings.force_reach * tolerance
    prices = settings.force_price + (np.maximum(pick(pose.heights[inner], used), 0) / reach) ** 2
    mid_contact = problem.resting[2:] & problem.resting[:-2]
    prices += settings.edge_price * ~pick(mid_contact, used)
    inverse_prices = np.repeat(pick(problem.resting[inner], used) / prices, len(rays), axis=1)
    wrenches = compute_ray_wrenches(pick(pose.under[inner], used) - centres[inner], rays)
    residual, magnitudes, hessian = _solve_contact_forces(required, wrenches, inverse_prices)
    magnitudes = magnitudes.reshape(*used.shape, len(rays))
    forces, rows = np.zeros_like(points), np.arange(len(used))[:, None]
    forces[rows, used] = magnitudes @ rays

    # A pseudo-Huber weight, so that frames which no contact can explain do not distort their neighbours.
    weight = (1 + (residual**2).sum(1, keepdims=True) / settings.outlier_force**2) ** -0.25 / tolerance
    weight[problem.plan.held_up[inner]] = 0

    # 6: draw down the points that push.
    height_weights = np.zeros_like(pose.heights)
    height_weights[rows + 1, used] = weight * np.linalg.norm(magnitudes, axis=-1) / reach
    yield build_height_rows(pose, np.maximum(pose.heights, 0), height_weights)

    # 5: how the wrench changes with each of the three frames.
    masses = body.point_shares[:, None] * fps**2 / GRAVITY
    arms = masses * (pose.points - centres)
    linear = pose.weighted_jacobian(masses[:, 0])
    levers = forces - body.point_shares[:, None] * forces.sum(1, keepdims=True) - arms[2:] - arms[:-2]
    sides = (slice(None, -2), inner, slice(2, None))
    jacobians = [
        np.concatenate([factor * linear[side], pose.moment_jacobian(lever, side)], axis=1)
        for factor, side, lever in zip(ACCELERATION, sides, (arms[inner], levers, arms[inner]), strict=True)
    ]

    # 4: eliminate the forces.
    root = transpose(np.linalg.cholesky(np.linalg.inv(hessian) + settings.step_damping * np.eye(6)))
    residuals = np.linalg.solve(transpose(root), residual[..., None])[..., 0]
    yield Residuals(weight * residuals, tuple(weight[..., None] * root @ jacobian for jacobian in jacobians))


def _solve_contact_forces(
    required: np.ndarray, wrenches: np.ndarray, inverse_prices: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Solve b = S(r) r in every frame, by Newton's method with a backtracking line search.

    That minimises the convex dual |r - b|^2 + sum max(A_k . r, 0)^2 / price_k. `required` (T, 6) is b, and `wrenches`
    (T, K, 6) is A. Returns r (T, 6), p (T, K) and S (T, 6, 6).
    """
    residual = np.zeros_like(required)
    step_lengths = 0.5 ** np.arange(7)[:, None, None]
    hessian = np.empty((len(required), 6, 6))
    unsolved = np.arange(len(required))
    for _ in range(_NEWTON_STEPS):
        columns, inverse = wrenches[unsolved], inverse_prices[unsolved]
        current, target = residual[unsolved], required[unsolved]
        along = rotate(columns, current)
        active = inverse * (along >= 0)
        hessian[unsolved] = np.eye(6) + transpose(columns * active[..., None]) @ columns
        change = np.linalg.solve(hessian[unsolved], target[..., None])[..., 0] - current
        trials = current + step_lengths * change
        pressed = np.maximum(along + step_lengths * rotate(columns, change), 0)
        best = (((trials - target) ** 2).sum(-1) + (inverse * pressed**2).sum(-1)).argmin(0)
        residual[unsolved] = trials[best, np.arange(len(unsolved))]
        unsolved = unsolved[np.abs(change).max(1) > 1e-6]
        if not len(unsolved):
            break
    return residual, inverse_prices * np.maximum(rotate(wrenches, residual), 0), hessian
