"""The controller's quadratic programme, and its solver.

The unknowns are d, the joint accelerations minus the desired ones (69 numbers), and f, the force along each edge
(*ray*) of each contact's friction pyramid, in body weights:

    minimise    d' H d / 2 - g' d  +  sum_j f_j^2 / (2 e_j)  +  sum_i r_i^2 / (2 s_i)
    subject to  C d + c - R' f = r   and   f >= 0.

H and g hold the costs of leaving the desired pose and of missing the points' desired accelerations. e is each ray's
compliance. Each *row* of the constraint may be missed by r_i, more freely the larger its slack s_i is:

    rows    C d + c                                          R' f                      r
    0-5     the body's wrench minus the desired one          0                         the miss
    6-11    the wrench that the accelerations need           the ground's wrench       the residual wrench
    12-     a motor's inverse dynamics, minus its limit      the ground's torque there almost 0

Factor H = U' U and substitute u = U d, so that the first two terms become |u - p|^2 / 2 plus a constant, with
p = U'^-1 g. The rows become A = C U^-1. With a multiplier y_i for each row, the Lagrangian is least at

    u = p - A' y,        r = s y,        f = e max(R y, 0).

Putting these in the constraint leaves y as the only unknown:

    (A A' + diag(s)) y + R' diag(e) max(R y, 0) = b,        where b = c + A p.

That is at most 20 equations, however many contacts there are. They are the gradient of a convex, piecewise quadratic
function of y. So Newton's method is exact as soon as it has the right set of loaded rays, those with R y > 0, and a
line search makes it converge otherwise. The general solver in `core/nnls.py` is not used, since this runs 150 times for
each second of motion and must be compiled.
"""

from typing import Any

from ...compiling import compiled, dot, solve_in_place
from .layout import BODY_WEIGHT, DOFS, RAYS, ROOT_ROWS
from .linalg import unwhiten, whiten

_MAX_NEWTON_STEPS, _MAX_LINE_SEARCH_STEPS = 25, 6


@compiled
def add_row(work: Any, tree: Any, offset: float, slack: float) -> None:
    """Add the row of C that has been written to `rows[row_count]`. `offset` is its c. H must be factored."""
    new = work.row_count
    whiten(tree, work.hessian, work.rows[new])
    work.gaps[new], work.slack[new], work.multipliers[new] = offset + dot(work.rows[new], work.linear), slack, 0.0
    for row in range(new + 1):
        work.gram[new, row] = work.gram[row, new] = dot(work.rows[new], work.rows[row])
    work.row_count += 1


@compiled
def _project_on_rays(work: Any, values: Any, slot: int) -> None:
    """`projections[slot]` = R `values`."""
    for ray in range(RAYS * work.contact_count):
        total = 0.0
        for row in range(ROOT_ROWS, work.row_count):
            total += work.rays[ray, row] * values[row]
        work.projections[slot, ray] = total


@compiled
def _search_line(work: Any) -> float:
    """The multiple of `step` that minimises the convex function. It is 1 unless a ray gains or loses its load."""
    smooth_slope = smooth_curvature = 0.0
    for row in range(work.row_count):
        product = work.slack[row] * work.step[row]
        for other in range(work.row_count):
            product += work.gram[row, other] * work.step[other]
        smooth_slope += product * work.multipliers[row] - work.gaps[row] * work.step[row]
        smooth_curvature += product * work.step[row]
    length = 1.0
    for _ in range(_MAX_LINE_SEARCH_STEPS):
        slope, curvature = smooth_slope, smooth_curvature + 1e-30
        for ray in range(RAYS * work.contact_count):
            if work.projections[0, ray] + length * work.projections[1, ray] > 0:
                slope += work.compliance[ray] * work.projections[0, ray] * work.projections[1, ray]
                curvature += work.compliance[ray] * work.projections[1, ray] ** 2
        if abs(length + slope / curvature) < 1e-3 * length:
            break
        length = -slope / curvature
    return length


@compiled
def solve_contact_forces(work: Any) -> None:
    """Solve for `multipliers` by Newton's method, starting from their present values, and fill in `ray_forces`."""
    count, ray_count, projections = work.row_count, RAYS * work.contact_count, work.projections
    for _ in range(_MAX_NEWTON_STEPS):
        _project_on_rays(work, work.multipliers, 0)
        for row in range(count):
            work.step[row] = work.gaps[row]
            for other in range(row + 1):
                work.system[row, other] = work.gram[row, other]
            work.system[row, row] += work.slack[row]
        for ray in range(ray_count):
            if projections[0, ray] >= 0:
                for row in range(ROOT_ROWS, count):
                    scale = work.compliance[ray] * work.rays[ray, row]
                    for other in range(ROOT_ROWS, row + 1):
                        work.system[row, other] += scale * work.rays[ray, other]
        solve_in_place(work.system, work.step, count)
        for row in range(count):
            work.step[row] -= work.multipliers[row]
        _project_on_rays(work, work.step, 1)
        same_rays = True
        for ray in range(ray_count):
            same_rays &= (projections[0, ray] >= 0) == (projections[0, ray] + projections[1, ray] >= 0)
        length = 1.0 if same_rays else _search_line(work)
        for row in range(count):
            work.multipliers[row] += length * work.step[row]
        for ray in range(ray_count):
            work.ray_forces[ray] = work.compliance[ray] * max(projections[0, ray] + length * projections[1, ray], 0.0)
        if same_rays:
            break


@compiled
def compute_torques(work: Any, tree: Any, dynamics: Any) -> None:
    """Recover `qacc` from the multipliers, then `torques` by inverse dynamics: M qacc + bias - J' f."""
    for i in range(DOFS):
        work.qacc[i], work.torques[i] = work.linear[i], work.bias[i]
    for row in range(work.row_count):
        for i in range(DOFS):
            work.qacc[i] -= work.rows[row, i] * work.multipliers[row]
    unwhiten(tree, work.hessian, work.qacc)
    for i in range(DOFS):
        work.qacc[i] += work.desired_qacc[i]
        own = dynamics.inertia[tree.address[i] + tree.depth[i]] * work.qacc[i]
        for level in range(tree.depth[i]):
            ancestor, inertia = tree.chain[i, level], dynamics.inertia[tree.address[i] + level]
            own += inertia * work.qacc[ancestor]
            work.torques[ancestor] += inertia * work.qacc[i]
        work.torques[i] += own
    for contact in range(work.contact_count):
        dof = work.contact_dof[contact]
        for axis in range(3):
            force = 0.0
            for ray in range(RAYS * contact, RAYS * (contact + 1)):
                force += BODY_WEIGHT * work.ray_forces[ray] * work.ray_directions[ray, axis]
            for level in range(tree.depth[dof] + 1):
                work.torques[tree.chain[dof, level]] -= force * work.jacobians[contact, axis, level]
