"""The accelerations that would follow the target and catch up with it, if the floor could give any wrench."""

from typing import Any

import numpy as np

from ....core.motion.skeleton import JOINT_COUNT
from ....core.scene.body import GRAVITY
from . import gains
from .layout import CURVES, POINTS, QPOS, STEPS_PER_FRAME, WRENCH
from .linalg import compiled, dot, turn_between

HALF_STEP = 0.5 / STEPS_PER_FRAME
"""Frames. MuJoCo's velocity is that over the step before."""


@compiled
def sample_target(work: Any, now: Any, later: Any, phase: float) -> None:
    """Each curve's value, speed and acceleration at `phase`, from 0 at the frame `now` to 1 at `later`."""
    lagging = phase - HALF_STEP
    for i in range(CURVES):
        start, slope, end_slope = now.curves[0, i], now.curves[1, i], later.curves[1, i]
        rise = later.curves[0, i] - start
        square, cube = 3 * rise - 2 * slope - end_slope, slope + end_slope - 2 * rise
        work.target[0, i] = start + phase * (slope + phase * (square + phase * cube))
        work.target[1, i] = (slope + lagging * (2 * square + 3 * lagging * cube)) * now.fps
        # A spline's acceleration rings at take-offs and landings, so joints take the frames' own.
        smooth = (1 - phase) * now.curves[2, i] + phase * later.curves[2, i]
        work.target[2, i] = (smooth if i < QPOS else 2 * square + 6 * phase * cube) * now.fps**2
    held = min(max((gains.LIFT_OFF_FRAMES - phase) * STEPS_PER_FRAME + 1, 0.0), 1.0) * now.lifts_off
    for point in range(POINTS):
        i = QPOS + 3 * point + 2
        if now.curves[0, i] - now.resting[point] < gains.DOWN_HEIGHT:
            work.target[0, i] += held * (now.curves[0, i] - work.target[0, i])
            work.target[1, i] *= 1 - held
            work.target[2, i] *= 1 - held


@compiled
def want_joints(work: Any, tree: Any, state: Any) -> None:
    """Also starts `pull` with the pelvis's own wish, which `want_root` completes."""
    state.turn_error = state.spin_error = 0.0
    for i in range(3):
        work.error[i] = work.target[0, i] - state.qpos[i] - (state.drift[i] if i < 2 else 0.0)
    for joint in range(JOINT_COUNT):
        at, target = 3 + 4 * joint, work.target
        error = turn_between(state.qpos, target[0], at)
        spin, change = turn_between(target[0], target[1], at), turn_between(target[0], target[2], at)
        spring, damper = gains.JOINT_GAINS if joint else gains.PELVIS_GAINS
        for axis in range(3):
            i = 3 + 3 * joint + axis
            work.error[i], lag = error[axis] if error[3] > 0 else -error[axis], spin[axis] - state.qvel[i]
            work.wanted[i] = change[axis] + spring * work.error[i] + damper * lag
            work.pull[i] = 0.0 if joint else tree.weight[i] * work.wanted[i]
            state.turn_error += work.error[i] ** 2 / JOINT_COUNT
            state.spin_error += lag**2 / JOINT_COUNT


@compiled
def want_wrench(work: Any, state: Any, now: Any, later: Any, phase: float, action: np.ndarray, body: Any) -> None:
    """The target's wrench, corrected for the whole body's errors. `rows[:6]` must hold its momentum matrix."""
    flying, lagging = state.touches[0] + state.touches[1] + state.touches[2] == 0, phase - HALF_STEP
    for k in range(6):
        first, change = now.push_after[k], later.push_before[k] - now.push_after[k]
        momentum = now.momentum[k] + (first + change * lagging / 2) * lagging / now.fps
        state.lags[k] = momentum - GRAVITY * dot(work.rows[k], state.qvel)
        if k < 3:
            place = now.centre[k] + phase * (later.centre[k] - now.centre[k])
            place -= phase * (1 - phase) * (first + change / 2) / (2 * now.fps**2)
            state.errors[k] = place - body.centre[k] - (state.drift[k] if k < 2 else 0.0)
        else:
            state.errors[k] = GRAVITY * dot(work.rows[k], work.error)
        wanted = first + phase * change + (GRAVITY if k == 2 else 0.0)
        spring, damper = gains.BALANCE_SPRINGS[k], gains.BALANCE_DAMPERS[k]
        if flying:
            wanted *= gains.FLIGHT_TRUST
            if k < 3:
                spring, damper = spring * gains.FLIGHT_GAINS[0], damper * gains.FLIGHT_GAINS[1]
        elif now.about_to_fly and k == 2:
            damper *= gains.TAKE_OFF_DAMPER
        work.wrench[k] = (wanted + spring * state.errors[k] + damper * state.lags[k]) / GRAVITY + action[WRENCH + k]
