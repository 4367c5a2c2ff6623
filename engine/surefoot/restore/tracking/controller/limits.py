"""The limits on the motors' torques and on the residual wrench. Each changes the QP, which is then solved again."""

from typing import Any

import numpy as np

from ...compiling import compiled, dot
from .layout import BODY_WEIGHT, DOFS, MAX_ROWS, RAYS, ROOT_ROWS
from .qp import add_row

HARD_SLACK = 1e-7
"""The slack of a row that must hold. It is not 0, so that the system stays positive definite."""


@compiled
def _is_in_chain(tree: Any, dof: int, descendant: int) -> bool:
    return tree.depth[descendant] >= tree.depth[dof] and tree.chain[descendant, tree.depth[dof]] == dof


@compiled
def saturate_worst_motor(work: Any, tree: Any, gains: Any, dynamics: Any) -> bool:
    """Add a row that holds the most overloaded motor at its limit. Returns False if there is none, or no room."""
    worst, load = -1, gains.usable_torque + gains.torque_tolerance
    for i in range(6, DOFS):
        if not work.saturated[i] and abs(work.torques[i]) > load * tree.torque_limit[i]:
            worst, load = i, abs(work.torques[i]) / tree.torque_limit[i]
    if worst < 0 or work.row_count == MAX_ROWS:
        return False
    work.saturated[worst], level, row = 1, tree.depth[worst], work.rows[work.row_count]
    # The motor's row of the inertia matrix: its descendants' columns, then its ancestors'.
    for i in range(DOFS):
        row[i] = dynamics.inertia[tree.address[i] + level] / BODY_WEIGHT if _is_in_chain(tree, worst, i) else 0.0
    for above in range(level):
        row[tree.chain[worst, above]] = dynamics.inertia[tree.address[worst] + above] / BODY_WEIGHT
    for ray in range(RAYS * work.contact_count):
        lever = 0.0
        if _is_in_chain(tree, worst, work.contact_dof[ray // RAYS]):
            for axis in range(3):
                lever += work.jacobians[ray // RAYS, axis, level] * work.ray_directions[ray, axis]
        work.rays[ray, work.row_count] = lever
    allowed = work.torques[worst] / load * gains.usable_torque
    add_row(work, tree, (work.bias[worst] - allowed) / BODY_WEIGHT + dot(row, work.desired_qacc), 10 * HARD_SLACK)
    return True


@compiled
def fix_residual_wrench(work: Any, gains: Any, state: Any, seconds: float, limit: float) -> float:
    """Decide this step's residual wrench, and make the root's rows hold exactly with it.

    The QP asks for a residual by missing the root's rows. That passes through a dead zone and a low-pass filter into
    `state.residual_wrench`. Returns the share of it that can be applied within `limit` body weights.
    """
    asked = 1e-18
    for row in range(ROOT_ROWS, ROOT_ROWS + 6):
        asked += (work.slack[row] * work.multipliers[row]) ** 2
    granted = min(max(np.sqrt(asked) - gains.residual_dead_zone, 0.0), 2 * limit) / np.sqrt(asked)
    for k in range(6):
        goal = granted * work.slack[ROOT_ROWS + k] * work.multipliers[ROOT_ROWS + k]
        state.residual_wrench[k] += gains.residual_rate * seconds * (goal - state.residual_wrench[k])
    size = np.sqrt(dot(state.residual_wrench, state.residual_wrench))
    share = min(limit / size, 1.0) if size > gains.least_residual else 0.0
    for k in range(6):
        work.gaps[ROOT_ROWS + k] -= share * state.residual_wrench[k]
        work.slack[ROOT_ROWS + k] = HARD_SLACK
    return share
