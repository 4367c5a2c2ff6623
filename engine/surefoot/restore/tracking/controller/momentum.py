"""Between the root's generalised forces and wrenches about the centre of mass."""

from typing import Any

from .layout import BODY_WEIGHT, DOFS
from .linalg import compiled, solve_in_place, three


@compiled
def _about_the_centre(work: Any, body: Any) -> None:
    """Make the root's forces in `step[:6]` a wrench. `cdof` is each freedom's motion about the centre, turn first."""
    forces, cdof = work.step, body.cdof
    own = three(forces, 3)
    for i in range(3):
        torque = own[i] - cdof[3 + i, 3] * forces[0] - cdof[3 + i, 4] * forces[1] - cdof[3 + i, 5] * forces[2]
        for k in range(3):
            forces[3 + k] = (forces[3 + k] if i else 0.0) + cdof[3 + i, k] * torque


@compiled
def momentum_rows(work: Any, tree: Any, body: Any) -> None:
    """`rows[:6]`: the wrench that each unit of acceleration takes."""
    for i in range(DOFS):
        for k in range(6):
            work.step[k] = body.inertia[tree.address[i] + k if k <= i else tree.address[k] + i]
        _about_the_centre(work, body)
        for k in range(6):
            work.rows[k, i] = work.step[k] / BODY_WEIGHT


@compiled
def want_root(work: Any, tree: Any, body: Any) -> None:
    """The root's acceleration that, with the joints' wanted ones, takes exactly the wanted wrench."""
    for k in range(6):
        work.step[k] = -body.bias[k]
        for i in range(6):
            work.step[k] += BODY_WEIGHT * body.cdof[k, i] * work.wrench[(i + 3) % 6]
        for i in range(6, DOFS):
            work.step[k] -= body.inertia[tree.address[i] + k] * work.wanted[i]
        for i in range(k + 1):
            work.system[k, i] = body.inertia[tree.address[k] + i]
    solve_in_place(work.system, work.step, 6)
    for k in range(6):
        work.wanted[k] = work.step[k]
        work.pull[k] = work.pull[k] - tree.weight[k] * work.step[k] if k > 2 else 0.0
