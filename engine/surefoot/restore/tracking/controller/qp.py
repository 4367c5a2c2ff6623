"""The floor's pushes, and the accelerations and torques that go with them.

Each row is a linear equation in the accelerations and the pushes, which may be missed by `slack` times its multiplier.
The costs are quadratic and the pushes are not negative, so the multipliers are found alone, by Newton's method.
"""

from typing import Any

from .contact_points import FRICTION_RAYS
from .layout import BODY_WEIGHT, DOFS, RAYS, ROOT_ROWS
from .linalg import compiled, dot, solve_in_place, unwhiten, whiten

_NEWTON_STEPS, _LINE_STEPS = 25, 6


@compiled
def add_row(work: Any, tree: Any, gap: float, slack: float) -> None:
    """Take on the next of `rows`, which the wanted accelerations miss by `gap`."""
    new = work.row_count
    whiten(tree, work.metric, work.rows[new])
    work.gaps[new], work.slack[new], work.multipliers[new] = gap + dot(work.rows[new], work.pull), slack, 0.0
    for row in range(new + 1):
        work.gram[new, row] = work.gram[row, new] = dot(work.rows[new], work.rows[row])
    work.row_count += 1


@compiled
def _project(work: Any, values: Any, slot: int) -> None:
    for ray in range(RAYS * work.contacts):
        total = 0.0
        for row in range(ROOT_ROWS, work.row_count):
            total += work.rays[ray, row] * values[row]
        work.along[slot, ray] = total


@compiled
def _step_length(work: Any) -> float:
    """Where the cost is least along `step`. It is 1 exactly unless a ray starts or stops pushing."""
    slope = curvature = 0.0
    for row in range(work.row_count):
        bent = work.slack[row] * work.step[row]
        for other in range(work.row_count):
            bent += work.gram[row, other] * work.step[other]
        slope += bent * work.multipliers[row] - work.gaps[row] * work.step[row]
        curvature += bent * work.step[row]
    length = 1.0
    for _ in range(_LINE_STEPS):
        rising, bending = slope, curvature + 1e-30
        for ray in range(RAYS * work.contacts):
            if work.along[0, ray] + length * work.along[1, ray] > 0:
                rising += work.ease[ray] * work.along[0, ray] * work.along[1, ray]
                bending += work.ease[ray] * work.along[1, ray] ** 2
        if abs(length + rising / bending) < 1e-3 * length:
            break
        length = -rising / bending
    return length


@compiled
def solve_contact_forces(work: Any) -> None:
    """Solve for `multipliers`, starting from their present values, and for `pushes`."""
    count = work.row_count
    for _ in range(_NEWTON_STEPS):
        _project(work, work.multipliers, 0)
        for row in range(count):
            work.step[row] = work.gaps[row]
            for other in range(row + 1):
                work.system[row, other] = work.gram[row, other]
            work.system[row, row] += work.slack[row]
        for ray in range(RAYS * work.contacts):
            for row in range(ROOT_ROWS, count if work.along[0, ray] >= 0 else 0):
                scale = work.ease[ray] * work.rays[ray, row]
                for other in range(ROOT_ROWS, row + 1):
                    work.system[row, other] += scale * work.rays[ray, other]
        solve_in_place(work.system, work.step, count)
        for row in range(count):
            work.step[row] -= work.multipliers[row]
        _project(work, work.step, 1)
        solved = True
        for ray in range(RAYS * work.contacts):
            solved &= (work.along[0, ray] >= 0) == (work.along[0, ray] + work.along[1, ray] >= 0)
        length = 1.0 if solved else _step_length(work)
        for row in range(count):
            work.multipliers[row] += length * work.step[row]
        for ray in range(RAYS * work.contacts):
            work.pushes[ray] = work.ease[ray] * max(work.along[0, ray] + length * work.along[1, ray], 0.0)
        if solved:
            break


@compiled
def compute_torques(work: Any, tree: Any, body: Any) -> None:
    """`qacc` for the multipliers, and `torques` by inverse dynamics."""
    for i in range(DOFS):
        work.qacc[i], work.torques[i] = work.pull[i], body.bias[i]
    for row in range(work.row_count):
        for i in range(DOFS):
            work.qacc[i] -= work.rows[row, i] * work.multipliers[row]
    unwhiten(tree, work.metric, work.qacc)
    for i in range(DOFS):
        work.qacc[i] += work.wanted[i]
        own = body.inertia[tree.address[i] + tree.depth[i]] * work.qacc[i]
        for level in range(tree.depth[i]):
            ancestor, inertia = tree.chain[i, level], body.inertia[tree.address[i] + level]
            own += inertia * work.qacc[ancestor]
            work.torques[ancestor] += inertia * work.qacc[i]
        work.torques[i] += own
    for contact in range(work.contacts):
        dof = work.contact_dof[contact]
        for axis in range(3):
            force = 0.0
            for edge in range(RAYS):
                force += BODY_WEIGHT * work.pushes[RAYS * contact + edge] * FRICTION_RAYS[edge, axis]
            for level in range(tree.depth[dof] + 1):
                work.torques[tree.chain[dof, level]] -= force * work.jacobians[contact, axis, level]
