"""How well one frame was tracked."""

from pathlib import Path
from typing import Any

import numpy as np

from ....core.motion.skeleton import JOINT_COUNT, JOINT_NAMES
from ....core.scene.mjcf import BODY_OF_JOINT
from ...compiling import kernel
from ..controller import layout
from ..controller.layout import BODY_WEIGHT, STEPS_PER_FRAME

_MAX_JOINT_SPEED = 300.0
"""rad/s. A simulation with a faster joint has diverged."""
_IS_FOOT = np.array([name.endswith(("ankle", "foot")) for name in JOINT_NAMES])
_JOINT_ON_FLOOR_HEIGHT = 0.06
"""Metres: about a limb's radius."""

OUTCOME = np.dtype([(name, "f8") for name in (
    "residual_bw",  # the size of the frame's largest residual wrench, in body weights
    "torque_share",  # the largest torque divided by its limit
    "power",  # of all motors, in watts
    "position_error",  # metres: the joints' mean distance from the target, once that is shifted by the drift
    "pose_error",  # metres: the same relative to the pelvis
    "height_error",  # metres, of the pelvis
    "velocity_error",  # metres a frame: the mean first difference of the joints' errors
    "jitter",  # metres a frame squared: their mean second difference
    "wrong_contact",  # metres: of the joints on the floor, other than the feet's, the greatest height in the target
    "hold_strain",  # the largest force of a hold, divided by what it can bear
)])  # fmt: skip


@kernel([Path(layout.__file__)], fastmath=False)
def measure_outcomes(
    states: Any, targets: Any, frames: Any, bodies: Any, controls: Any, speeds: Any, torque_limits: Any, damping: Any,
    outcomes: Any, diverged: Any,
) -> None:  # fmt: skip
    """Add to the blank `outcomes` of simulations that have left `targets[frames]`, and mark those that `diverged`.

    `bodies` is MuJoCo's `xpos`, and `speeds` (N, steps, 63) are the motors' after each step. The errors in `states` are
    brought up to date.
    """
    for n in range(len(states)):
        state, outcome, joints = states[n], outcomes[n], targets[frames[n] + 1].joints
        for step in range(STEPS_PER_FRAME):
            residual = 0.0
            for k in range(6):
                residual += controls[n, step, k] ** 2
            outcome.residual_bw = max(outcome.residual_bw, np.sqrt(residual) / BODY_WEIGHT)
            for i in range(len(damping)):
                speed = speeds[n, step, i]
                torque = min(abs(controls[n, step, 6 + i] - damping[i] * speed), torque_limits[i])
                outcome.torque_share = max(outcome.torque_share, torque / torque_limits[i])
                outcome.power += torque * abs(speed) / STEPS_PER_FRAME
                diverged[n] |= not abs(speed) < _MAX_JOINT_SPEED  # negated, so that NaN counts

        for joint in range(JOINT_COUNT):
            position = pose = velocity = jitter = 0.0
            for axis in range(3):
                error = bodies[n, BODY_OF_JOINT[joint], axis] - joints[joint, axis]
                change = error - state.joint_errors[joint, axis]
                jitter += (change - state.joint_error_changes[joint, axis]) ** 2
                state.joint_errors[joint, axis], state.joint_error_changes[joint, axis] = error, change
                position += (error + (state.drift[axis] if axis < 2 else 0.0)) ** 2
                pose += (error - state.joint_errors[0, axis]) ** 2
                velocity += change**2
            outcome.position_error += np.sqrt(position) / JOINT_COUNT
            outcome.pose_error += np.sqrt(pose) / JOINT_COUNT
            outcome.velocity_error += np.sqrt(velocity) / JOINT_COUNT
            outcome.jitter += np.sqrt(jitter) / JOINT_COUNT
            if not _IS_FOOT[joint] and bodies[n, BODY_OF_JOINT[joint], 2] < _JOINT_ON_FLOOR_HEIGHT:
                outcome.wrong_contact = max(outcome.wrong_contact, joints[joint, 2])
        outcome.height_error = abs(state.joint_errors[0, 2])
        diverged[n] |= not outcome.position_error < np.inf
