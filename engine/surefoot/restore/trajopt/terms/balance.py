"""The balance term: momentum may change only by gravity and by contact forces inside their friction cones.

Derivation, for one frame. Forces are in body weights, and torques are about the centre of mass c, over 1 m.

1. The body is point masses m_i at x_i, with accelerations a_i from second differences over the frames t - 1, t, t + 1.
   By Newton and Euler, the ground must supply the wrench

       b = [ sum f_i ,  sum (x_i - c) x f_i ],      f_i = m_i (a_i / g + z).

2. Each point that is down can push along the edges of its friction pyramid. With the edges' unit wrenches as the
   columns of A, and their magnitudes p >= 0, the ground supplies A p. The frame's cost is the best that it can do:

       E(b) = min over p >= 0 of  |b - A p|^2 + sum price_k p_k^2.

   The price makes the minimum unique. It grows with a point's height squared, so a point just above the ground can
   push too, at a cost that falls as the point comes down. The pyramid stands
   on the surface's normal, so a wall pushes sideways, and a grip's edges point all ways. What other people put on the
   body is known, and is taken off b. In flight A is empty, and E = |b|^2 asks for a ballistic arc.

3. Let r = b - A p be the residual wrench. Setting the derivative in each p_k to zero gives

       p_k = max(A_k . r, 0) / price_k,      so      b = S r,      S = I + sum over pushing edges of A_k A_k' / price_k.

   That is six equations, however many contacts there are, and `solve_contact_forces` solves them by Newton's method.

4. Substituting, E = b' S^-1 b while the same edges push. So the forces are eliminated: E has gradient 2 r and Hessian
   2 S^-1 in b. With L L' = S^-1 + damping, the residual L^-1 r and the Jacobian L' db/dq give Gauss-Newton exactly that
   gradient, and slightly more than that curvature.

5. db/dq has a block for each of the three frames. The force is linear in the points. The torque is a sum of cross
   products of points, so each block is the change in a sum of l_i x x_i, with suitable levers l_i: the arms
   m_i (x_i - c) / (g h^2) of the middle frame for the outer frames; and for the middle frame, minus the arms of the
   outer ones. The middle frame also moves the places where the contact forces act, and c, which adds those forces to
   its levers.

6. A point's price depends on its height, which gives a second set of residuals: height times force, for each point.
"""

from collections.abc import Iterator

import numpy as np

from ....core.motion.rotations import transpose
from ....core.motion.skeleton import PARENTS
from ....core.scene.body import GRAVITY
from ....core.scene.friction import build_friction_rays, build_surface_rays, compute_required_wrench, sum_wrench
from ...contacts.plan import ON_UNSEEN
from ...contacts.supports.bearing import locate_bearings
from ..linearisation import UNKNOWN_JOINTS, UNKNOWNS, Linearisation
from ..problem import Problem
from ..residuals import ACCELERATION, PointResiduals, Residuals, apply_stencil
from .balance_kernels import differentiate_wrench, solve_contact_forces
from .ground_contact import build_height_rows


def penalise_imbalance(problem: Problem, pose: Linearisation) -> Iterator[Residuals | PointResiduals]:
    """The numbers in the comments are the steps of the derivation above."""
    body, fps, tolerance, settings = pose.body, pose.motion.fps, problem.tolerances.force, problem.settings
    inner, count, plan = slice(1, -1), len(pose.points) - 2, problem.plan
    bearing, places, heights = problem.resting, pose.under, pose.heights
    rays = build_friction_rays(settings.friction)[None, None]
    if plan.braced_on is not None or (plan.ground is not None and plan.ground[..., :2].any()):
        bearing, places, normals = locate_bearings(body, pose.points, plan)
        rays = np.zeros((count, bearing.shape[1], *rays.shape[2:]))
        rays[bearing[inner]] = build_surface_rays(normals[inner][bearing[inner]], settings.friction)
    is_on_ground = np.broadcast_to(plan.braced_on is None or plan.braced_on == 0, heights.shape)

    # 1 to 3: the required wrench, and the contact forces that come nearest to it.
    required = compute_required_wrench(body, pose.points[inner], apply_stencil(ACCELERATION, pose.points) * fps**2)
    centres = body.centre_of_mass(pose.points)[:, None]
    if plan.loads is not None:
        required -= sum_wrench(pose.points - centres, plan.loads)[inner]
    reach = settings.force_reach * tolerance
    prices = settings.force_price + (np.maximum(heights * is_on_ground, 0)[inner] / reach) ** 2
    prices += (
        settings.edge_price * ~(bearing[2:] & bearing[:-2])
        + settings.brace_price * np.broadcast_to(plan.is_aside, heights.shape)[inner]
    )
    residual, hessian, magnitudes = (
        np.zeros((count, 6)),
        np.zeros((count, 6, 6)),
        np.zeros((*prices.shape, rays.shape[2])),
    )
    contacts, inverse_prices = map(np.ascontiguousarray, ((places - centres)[inner], bearing[inner] / prices))
    work = np.empty((magnitudes[0].size, 9)), np.empty((7, 6))
    solve_contact_forces(required, contacts, rays, inverse_prices, residual, magnitudes, hessian, *work)

    # A pseudo-Huber weight, so that frames which no contact can explain do not distort their neighbours.
    weight = (1 + (residual**2).sum(1, keepdims=True) / settings.outlier_force**2) ** -0.25 / tolerance
    weight[problem.plan.held_up[inner]] = 0
    if plan.braced_on is not None:
        weight[(plan.braced_on[inner] == ON_UNSEEN).any(1)] /= settings.unseen_force

    # 6: draw down the points that push.
    height_weights = np.zeros_like(pose.heights)
    height_weights[inner] = weight * np.sqrt(np.einsum("tpr,tpr->tp", magnitudes, magnitudes)) / reach
    yield build_height_rows(pose, np.maximum(heights, 0), height_weights * is_on_ground)

    # 4: eliminate the forces.
    root = np.linalg.cholesky(np.linalg.inv(hessian) + settings.step_damping * np.eye(6))
    residuals = weight * np.linalg.solve(root, residual[..., None])[..., 0]

    # 5: how the wrench changes with each of the three frames.
    masses = body.point_shares * fps**2 / GRAVITY
    if len(rays[0]) == 1:  # one product for all points is several times as fast
        forces = (magnitudes.reshape(-1, rays.shape[2]) @ rays[0, 0]).reshape(count, -1, 3)
    else:
        forces = np.einsum("tpr,tpri->tpi", magnitudes, rays)
    if plan.loads is not None:
        forces += plan.loads[inner]
    arms = masses[:, None] * (pose.points - centres)
    levers = forces - body.point_shares[:, None] * np.einsum("tpi->ti", forces)[:, None] - arms[2:] - arms[:-2]
    jacobians = np.empty((count, len(ACCELERATION), 6, UNKNOWNS))
    points, scales, arms, levers = map(
        np.ascontiguousarray,
        (pose.points - pose.motion.root[:, None], weight[..., None] * transpose(root), arms, levers),
    )
    tree = body.point_joints, np.array(PARENTS), UNKNOWN_JOINTS
    work = np.empty((len(PARENTS), 4, 4)), np.empty((6, UNKNOWNS))
    for side, (factor, lever) in enumerate(zip(ACCELERATION, (arms[inner], levers, arms[inner]), strict=True)):
        differentiate_wrench(points, pose.twists, factor * masses, lever, scales, *tree, side, jacobians, *work)
    yield Residuals(np.arange(count), residuals, jacobians)
