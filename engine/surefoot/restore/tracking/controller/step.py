"""One control step for a batch of simulations.

It finds the accelerations nearest to the desired ones that the ground, human torques and a limited residual wrench can
produce, and returns the controls that produce them.
"""

from pathlib import Path
from typing import Any

import numpy as np

from ....core.scene import friction
from ....core.scene.anatomy import ADULT_MASS
from ...compiling import compiled, kernel
from .contact_points import add_loads, add_point_terms
from .feedback import sample_target, set_desired_joint_accelerations, set_desired_wrench
from .layout import (
    ACTION_FORCE_WEIGHT,
    ACTION_RESIDUAL,
    ACTION_TORQUE_WEIGHT,
    BODY_WEIGHT,
    DOFS,
    ROOT_ROWS,
    STEPS_PER_FRAME,
    Dynamics,
)
from .limits import HARD_SLACK, fix_residual_wrench, saturate_worst_motor
from .linalg import factor_in_place, whiten
from .momentum import compute_momentum_matrix, set_desired_root_acceleration
from .qp import add_row, compute_torques, solve_contact_forces


@compiled
def _build_qp(
    work: Any, tree: Any, gains: Any, state: Any, now: Any, scene: Any, phase: float, action: np.ndarray, dynamics: Any
) -> None:
    """The cost, the contacts and the first twelve rows. Both sets of six rows are the momentum matrix."""
    for i in range(DOFS):
        for level in range(tree.depth[i] + 1):
            work.hessian[i, level] = dynamics.inertia[tree.address[i] + level] / ADULT_MASS
        work.hessian[i, tree.depth[i]] += gains.joint_weights[i]
        work.saturated[i] = work.row_count = 0
        for k in range(6):
            work.rows[ROOT_ROWS + k, i] = work.rows[k, i]
    add_loads(work, tree, scene, dynamics)
    add_point_terms(work, tree, gains, state, now, scene, phase, action, dynamics)
    factor_in_place(tree, work.hessian)
    whiten(tree, work.hessian, work.linear)
    for k in range(6):
        add_row(work, tree, 0.0, 0.0)
        work.scratch[k] = np.exp(-action[ACTION_FORCE_WEIGHT if k < 3 else ACTION_TORQUE_WEIGHT] / 2)
    for k in range(6):
        for other in range(6):  # these rows' slack is a full matrix
            work.gram[k, other] += work.scratch[k] * now.wrench_slack[k, other] * work.scratch[other]
    factor = np.exp(action[ACTION_RESIDUAL]) * (1.0 if work.contact_count else gains.flight_residual_share)
    for k in range(6):
        add_row(work, tree, work.desired_wrench[k] - work.load_wrench[k], factor * gains.residual_compliance[k])
        work.multipliers[ROOT_ROWS + k] = state.multipliers[k]


@compiled
def _solve_qp(work: Any, tree: Any, gains: Any, state: Any, dynamics: Any, seconds: float, limit: float) -> float:
    """Solve until no motor is overloaded, fix the residual wrench, and solve so again.

    Returns the share of `state.residual_wrench` to apply.
    """
    residual_is_fixed, share = limit == 0, 0.0
    if residual_is_fixed:
        for k in range(6):
            work.slack[ROOT_ROWS + k], state.residual_wrench[k] = HARD_SLACK, 0.0
    while True:
        solve_contact_forces(work)
        compute_torques(work, tree, dynamics)
        if not saturate_worst_motor(work, tree, gains, dynamics):
            if residual_is_fixed:
                break
            residual_is_fixed, share = True, fix_residual_wrench(work, gains, state, seconds, limit)
    for k in range(6):
        state.multipliers[k] = work.multipliers[ROOT_ROWS + k]
    state.saturated_motors = work.row_count - 2 * ROOT_ROWS
    return share


@compiled
def _write_controls(
    work: Any, tree: Any, gains: Any, state: Any, dynamics: Any, seconds: float, share: float, controls: np.ndarray
) -> None:
    for k in range(3):
        controls[k], controls[3 + k] = BODY_WEIGHT * share * state.residual_wrench[k], 0.0
        for axis in range(3):  # MuJoCo takes the free joint's torque in the pelvis's axes
            controls[3 + k] += BODY_WEIGHT * share * state.residual_wrench[3 + axis] * dynamics.cdof[3 + k, axis]
    # A motor gives its control minus damping times velocity. Adding that back for the planned velocity leaves damping
    # about the plan, so a limb whose expected contact is missing does not fly off.
    for i in range(6, DOFS):
        damping, limit = tree.motor_damping[i], 0.999 * tree.torque_limit[i]
        torque = work.torques[i] + damping * seconds * work.qacc[i] + gains.motor_stiffness[i] * work.pose_error[i]
        controls[i] = min(max(torque, -limit), limit) + damping * state.qvel[i]


@kernel([*Path(__file__).parent.glob("*.py"), Path(friction.__file__)])
def compute_controls(
    workspaces: Any, trees: Any, packed_gains: Any, targets: Any, scenes: Any, fields: Any, states: Any, frames: Any,
    actions: Any, residual_limits: Any, step: int, controls: np.ndarray,
) -> None:  # fmt: skip
    """Fill `controls[:, step]` with the residual wrench as `qfrc_applied[:6]`, followed by the motors' `ctrl`.

    The first three arguments are arrays of one record. `fields` are the batch's `MUJOCO_FIELDS`. Simulation n is
    `step` steps after `targets[frames[n]]`.
    """
    work, tree, gains, phase = workspaces[0], trees[0], packed_gains[0], step / STEPS_PER_FRAME
    for n in range(len(states)):
        state, action, now, later = states[n], actions[n], targets[frames[n]], targets[frames[n] + 1]
        dynamics = Dynamics(fields[0][n], fields[1][n], fields[2][n], fields[3][n], fields[4][n], fields[5][n, 1])
        seconds = 1 / (now.fps * STEPS_PER_FRAME)
        sample_target(work, gains, now, later, phase)
        set_desired_joint_accelerations(work, gains, state, action)
        compute_momentum_matrix(work, tree, dynamics)
        set_desired_wrench(work, tree, gains, state, now, later, phase, action, dynamics)
        set_desired_root_acceleration(work, tree, gains, dynamics)
        _build_qp(work, tree, gains, state, now, scenes[now.scene_row], phase, action, dynamics)
        share = _solve_qp(work, tree, gains, state, dynamics, seconds, residual_limits[n])
        _write_controls(work, tree, gains, state, dynamics, seconds, share, controls[n, step])
