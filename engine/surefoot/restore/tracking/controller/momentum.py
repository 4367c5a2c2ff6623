"""Centroidal dynamics: the link between accelerations and the wrench about the centre of mass."""

from typing import Any

from ...compiling import compiled, read_vector, solve_in_place
from .layout import BODY_WEIGHT, DOFS


@compiled
def _root_forces_to_wrench(forces: Any, cdof: Any) -> None:
    """In place. The free joint's torque is about the pelvis, in its axes; a wrench's is about the centre of mass."""
    local = read_vector(forces, 3)
    for i in range(3):
        torque = local[i] - cdof[3 + i, 3] * forces[0] - cdof[3 + i, 4] * forces[1] - cdof[3 + i, 5] * forces[2]
        for k in range(3):
            forces[3 + k] = (forces[3 + k] if i else 0.0) + cdof[3 + i, k] * torque


@compiled
def compute_momentum_matrix(work: Any, tree: Any, dynamics: Any) -> None:
    """Fill `rows[:6]` with the centroidal momentum matrix: the wrench that a unit acceleration of each DOF needs.

    It is the root's six rows of the inertia matrix, moved to the centre of mass.
    """
    for i in range(DOFS):
        for k in range(6):
            work.scratch[k] = dynamics.inertia[tree.address[i] + k if k <= i else tree.address[k] + i]
        _root_forces_to_wrench(work.scratch, dynamics.cdof)
        for k in range(6):
            work.rows[k, i] = work.scratch[k] / BODY_WEIGHT


@compiled
def set_desired_root_acceleration(work: Any, tree: Any, gains: Any, dynamics: Any) -> None:
    """Choose the root's desired acceleration so that, with the joints' desired ones, it needs the desired wrench.

    The pelvis's own feedback asked for another angular acceleration. The difference stays in the cost's linear term.
    """
    for k in range(6):
        work.scratch[k] = -dynamics.bias[k]
        for i in range(6):
            work.scratch[k] += BODY_WEIGHT * dynamics.cdof[k, i] * work.desired_wrench[(i + 3) % 6]
        for i in range(6, DOFS):
            work.scratch[k] -= dynamics.inertia[tree.address[i] + k] * work.desired_qacc[i]
        for i in range(k + 1):
            work.system[k, i] = dynamics.inertia[tree.address[k] + i]
    solve_in_place(work.system, work.scratch, len(work.desired_wrench))
    for k in range(6):
        work.desired_qacc[k] = work.scratch[k]
        work.linear[k] = work.linear[k] - gains.joint_weights[k] * work.scratch[k] if k > 2 else 0.0
