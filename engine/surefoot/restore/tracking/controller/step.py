"""One step of control for many bodies.

It finds the accelerations nearest to those wanted that the floor, human torques and a bounded helper can bring about.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from ....core.scene.anatomy import ADULT_MASS
from . import gains
from .contact_points import want_points
from .feedback import sample_target, want_joints, want_wrench
from .layout import BODY_WEIGHT, DOFS, HELP_EASE, ROOT_ROWS, STEPS_PER_FRAME, UPRIGHTNESS, URGENCY
from .limits import RIGID, hold_back_worst_motor, settle_on_help
from .linalg import compiled, factor_in_place, whiten
from .momentum import momentum_rows, want_root
from .qp import add_row, compute_torques, solve_contact_forces

FIELDS = ("M", "qfrc_bias", "cdof", "cdof_dot", "site_xpos", "subtree_com")
"""What the controller reads of MuJoCo's data."""


class Dynamics(NamedTuple):
    inertia: np.ndarray
    bias: np.ndarray
    cdof: np.ndarray
    cdof_dot: np.ndarray
    sites: np.ndarray
    centre: np.ndarray


@compiled
def _pose_the_problem(work: Any, tree: Any, state: Any, now: Any, action: np.ndarray, body: Any) -> None:
    for i in range(DOFS):
        for level in range(tree.depth[i] + 1):
            work.metric[i, level] = body.inertia[tree.address[i] + level] / ADULT_MASS
        work.metric[i, tree.depth[i]] += tree.weight[i]
        work.saturated[i] = work.row_count = 0
        for k in range(6):
            work.rows[ROOT_ROWS + k, i] = work.rows[k, i]
    want_points(work, tree, state, now, action, body)
    factor_in_place(tree, work.metric)
    whiten(tree, work.metric, work.pull)
    for k in range(6):
        weight = gains.WRENCH_WEIGHTS[k] * np.exp(action[URGENCY if k < 3 else UPRIGHTNESS])
        add_row(work, tree, 0.0, 1 / (weight * gains.TAKE_OFF_WEIGHT if now.about_to_fly and k == 2 else weight))
    ease = np.exp(action[HELP_EASE]) * (1.0 if work.contacts else gains.FLIGHT_HELP_SHARE)
    for k in range(6):
        add_row(work, tree, work.wrench[k], ease * gains.HELP_EASES[k])
        work.multipliers[ROOT_ROWS + k] = state.multipliers[k]


@compiled
def _solve(work: Any, tree: Any, state: Any, body: Any, seconds: float, most_help: float, control: np.ndarray) -> None:
    settled, share = most_help == 0, 0.0
    for k in range(6 if settled else 0):
        work.slack[ROOT_ROWS + k], state.help[k] = RIGID, 0.0
    while True:
        solve_contact_forces(work)
        compute_torques(work, tree, body)
        if not hold_back_worst_motor(work, tree, body):
            if settled:
                break
            settled, share = True, settle_on_help(work, state, seconds, most_help)
    for k in range(3):
        control[k], control[3 + k] = BODY_WEIGHT * share * state.help[k], 0.0
        for axis in range(3):
            control[3 + k] += BODY_WEIGHT * share * state.help[3 + axis] * body.cdof[3 + k, axis]
    for k in range(6):
        state.multipliers[k] = work.multipliers[ROOT_ROWS + k]
    # A motor's damping holds its joint to the planned speed, so a limb whose contact is missing does not fly off.
    for i in range(6, DOFS):
        torque = work.torques[i] + tree.damping[i] * seconds * work.qacc[i] + tree.stiffness[i] * work.error[i]
        control[i] = min(max(torque, -0.999 * tree.limit[i]), 0.999 * tree.limit[i]) + tree.damping[i] * state.qvel[i]


def _cached(sources: str) -> Callable[..., None]:
    """numba's cache watches only this file and the closure, so that holds a digest of the files that it calls."""

    @njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
    def control(
        scratch: Any, trees: Any, course: Any, fields: Any, states: Any, frames: Any, actions: Any, bounds: Any,
        step: int, controls: np.ndarray,
    ) -> None:  # fmt: skip
        """Fill `controls[:, step]`: the helper as MuJoCo's forces on the root (6), then the motors' controls."""
        work, tree, phase = scratch[0], trees[0], step / STEPS_PER_FRAME
        for n in range(len(states) if len(sources) else 0):
            state, now, later = states[n], course[frames[n]], course[frames[n] + 1]
            body = Dynamics(fields[0][n], fields[1][n], fields[2][n], fields[3][n], fields[4][n], fields[5][n, 1])
            sample_target(work, now, later, phase)
            want_joints(work, tree, state)
            momentum_rows(work, tree, body)
            want_wrench(work, state, now, later, phase, actions[n], body)
            want_root(work, tree, body)
            _pose_the_problem(work, tree, state, now, actions[n], body)
            _solve(work, tree, state, body, 1 / (now.fps * STEPS_PER_FRAME), bounds[n], controls[n, step])

    return control


control = _cached(
    hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))).hexdigest()
)
