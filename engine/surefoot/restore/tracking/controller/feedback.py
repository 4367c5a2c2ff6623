"""Feedforward from the target plus feedback: the accelerations and the wrench that the QP tries to achieve."""

from typing import Any

import numpy as np

from ....core.motion.skeleton import JOINT_COUNT
from ....core.scene.body import GRAVITY
from ...compiling import compiled, dot
from .layout import ACTION_POSE, ACTION_WRENCH, BALANCE_ERRORS, CURVES, LIMBS, POINTS, QPOS, STEPS_PER_FRAME
from .linalg import subtract_quaternions

_HALF_STEP = 0.5 / STEPS_PER_FRAME
"""Frames. MuJoCo's velocity is the mean over the step before, so the target's is read this much earlier."""


@compiled
def sample_target(work: Any, gains: Any, now: Any, later: Any, phase: float) -> None:
    """Evaluate the target's Hermite splines at `phase`, which is 0 at the frame `now` and 1 at `later`."""
    earlier = phase - _HALF_STEP
    for i in range(CURVES):
        start, slope, end_slope = now.curves[0, i], now.curves[1, i], later.curves[1, i]
        rise = later.curves[0, i] - start
        square, cube = 3 * rise - 2 * slope - end_slope, slope + end_slope - 2 * rise
        work.target[0, i] = start + phase * (slope + phase * (square + phase * cube))
        work.target[1, i] = (slope + earlier * (2 * square + 3 * earlier * cube)) * now.fps
        # A spline's acceleration rings at take-offs and landings, so the joints use the frames' second differences.
        smooth = (1 - phase) * now.curves[2, i] + phase * later.curves[2, i]
        work.target[2, i] = (smooth if i < QPOS else 2 * square + 6 * phase * cube) * now.fps**2
    # Keep the points that are about to leave the ground down a little longer, so that they can finish their push.
    held = min(max((gains.lift_off_frames - phase) * STEPS_PER_FRAME + 1, 0.0), 1.0) * now.lifts_off
    for point in range(POINTS):
        i = QPOS + 3 * point + 2
        if now.curves[0, i] - now.resting[point] < gains.down_height:
            work.target[0, i] += held * (now.curves[0, i] - work.target[0, i])
            work.target[1, i] *= 1 - held
            work.target[2, i] *= 1 - held


@compiled
def set_desired_joint_accelerations(work: Any, gains: Any, state: Any, action: np.ndarray) -> None:
    """Also measures the pose's errors, and starts the cost's linear term with the pelvis's angular acceleration."""
    state.rotation_error = state.angular_velocity_error = 0.0
    firmness = np.exp(action[ACTION_POSE] / 2)
    for i in range(3):
        work.pose_error[i] = work.target[0, i] - state.qpos[i] - (state.drift[i] if i < 2 else 0.0)
    for joint in range(JOINT_COUNT):
        at, target = 3 + 4 * joint, work.target
        error = subtract_quaternions(state.qpos, target[0], at)
        velocity = subtract_quaternions(target[0], target[1], at)
        acceleration = subtract_quaternions(target[0], target[2], at)
        stiffness = firmness**2 * (gains.joint_stiffness if joint else gains.pelvis_stiffness)
        damping = firmness * (gains.joint_damping if joint else gains.pelvis_damping)
        for axis in range(3):
            i = 3 + 3 * joint + axis
            work.pose_error[i] = error[axis] if error[3] > 0 else -error[axis]  # the shorter way round
            velocity_error = velocity[axis] - state.qvel[i]
            work.desired_qacc[i] = acceleration[axis] + stiffness * work.pose_error[i] + damping * velocity_error
            work.linear[i] = 0.0 if joint else gains.joint_weights[i] * work.desired_qacc[i]
            state.rotation_error += work.pose_error[i] ** 2 / JOINT_COUNT
            state.angular_velocity_error += velocity_error**2 / JOINT_COUNT


@compiled
def set_desired_wrench(
    work: Any, tree: Any, gains: Any, state: Any, now: Any, later: Any, phase: float, action: np.ndarray, dynamics: Any
) -> None:
    """The target's wrench, plus feedback on the whole body's errors. `rows[:6]` must hold the momentum matrix.

    The momentum's rate of change is linear between frames, so the momentum and the centre of mass are its integrals.
    """
    flying = state.contact_counts[0] + state.contact_counts[1] + state.contact_counts[2] == 0
    earlier, errors = phase - _HALF_STEP, work.balance_errors
    for k in range(6):
        rate, change = now.rate_after[k], later.rate_before[k] - now.rate_after[k]
        momentum = now.momentum[k] + (rate + change * earlier / 2) * earlier / now.fps
        state.momentum_error[k] = momentum - GRAVITY * dot(work.rows[k], state.qvel)
        if k < 3:
            centre = now.centre[k] + phase * (later.centre[k] - now.centre[k])
            centre -= phase * (1 - phase) * (rate + change / 2) / (2 * now.fps**2)
            state.balance_error[k] = centre - dynamics.centre[k] - (state.drift[k] if k < 2 else 0.0)
        else:
            state.balance_error[k] = GRAVITY * dot(work.rows[k], work.pose_error)
        feedforward = rate + phase * change + (GRAVITY if k == 2 else 0.0)
        feedforward *= gains.flight_feedforward_share if flying else 1.0
        work.desired_wrench[k] = feedforward / GRAVITY + action[ACTION_WRENCH + k]
        errors[k], errors[6 + k] = state.balance_error[k], state.momentum_error[k]

    # The regulator is shown a share of the drift, so that the footsteps take it back.
    for axis in range(2):
        errors[axis] += gains.drift_recovery_share * state.drift[axis]
        for limb in range(LIMBS):
            errors[12 + 2 * limb + axis] = (gains.drift_recovery_share - 1) * state.drift[axis]
        for point in range(POINTS):
            if tree.point_limb[point] >= 0:
                error = work.target[0, QPOS + 3 * point + axis] - dynamics.sites[tree.point_site[point], axis]
                errors[12 + 2 * tree.point_limb[point] + axis] += tree.limb_shares[point] * error
    for k in range(2 * LIMBS):
        work.desired_places[k] = 0.0
        for i in range(BALANCE_ERRORS):
            work.desired_places[k] += now.place_gains[k, i] * errors[i]
    for k in range(6):
        state.feedback[k] = 0.0
        for i in range(BALANCE_ERRORS):
            state.feedback[k] += now.wrench_gains[k, i] * errors[i]
        work.desired_wrench[k] += state.feedback[k]
