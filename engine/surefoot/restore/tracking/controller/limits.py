"""The limits of the motors and of the helper."""

from typing import Any

import numpy as np

from . import gains
from .contact_points import FRICTION_RAYS
from .layout import BODY_WEIGHT, DOFS, MAX_ROWS, RAYS, ROOT_ROWS
from .linalg import compiled, dot
from .qp import add_row

RIGID = 1e-7
"""The slack of a row that must hold."""


@compiled
def _moves(tree: Any, dof: int, other: int) -> bool:
    return tree.depth[other] >= tree.depth[dof] and tree.chain[other, tree.depth[dof]] == dof


@compiled
def hold_back_worst_motor(work: Any, tree: Any, body: Any) -> bool:
    """Add a row that keeps the most overworked motor at its limit. False if there is none, or no room for it."""
    worst, most = -1, gains.USABLE_TORQUE + 0.02
    for i in range(6, DOFS):
        if not work.saturated[i] and abs(work.torques[i]) > most * tree.limit[i]:
            worst, most = i, abs(work.torques[i]) / tree.limit[i]
    if worst < 0 or work.row_count == MAX_ROWS:
        return False
    work.saturated[worst], level, row = 1, tree.depth[worst], work.rows[work.row_count]
    for i in range(DOFS):
        row[i] = body.inertia[tree.address[i] + level] / BODY_WEIGHT if _moves(tree, worst, i) else 0.0
    for above in range(level):
        row[tree.chain[worst, above]] = body.inertia[tree.address[worst] + above] / BODY_WEIGHT
    for ray in range(RAYS * work.contacts):
        lever = 0.0
        for axis in range(3 if _moves(tree, worst, work.contact_dof[ray // RAYS]) else 0):
            lever += work.jacobians[ray // RAYS, axis, level] * FRICTION_RAYS[ray % RAYS, axis]
        work.rays[ray, work.row_count] = lever
    spare = body.bias[worst] - work.torques[worst] / most * gains.USABLE_TORQUE
    add_row(work, tree, spare / BODY_WEIGHT + dot(row, work.wanted), 10 * RIGID)
    return True


@compiled
def settle_on_help(work: Any, state: Any, seconds: float, most_help: float) -> float:
    """The root's rows were slack by what a helper would give. Smooth and bound that, and make them rigid.

    Returns the share of `state.help` that is given.
    """
    asked = 1e-18
    for row in range(ROOT_ROWS, ROOT_ROWS + 6):
        asked += (work.slack[row] * work.multipliers[row]) ** 2
    granted = min(max(np.sqrt(asked) - gains.UNHELPED, 0.0), 2 * most_help) / np.sqrt(asked)
    for k in range(6):
        wish = granted * work.slack[ROOT_ROWS + k] * work.multipliers[ROOT_ROWS + k]
        state.help[k] += gains.HELP_RATE * seconds * (wish - state.help[k])
    size = np.sqrt(dot(state.help, state.help))
    share = min(most_help / size, 1.0) if size > gains.LEAST_HELP else 0.0
    for k in range(6):
        work.gaps[ROOT_ROWS + k] -= share * state.help[k]
        work.slack[ROOT_ROWS + k] = RIGID
    return share
