"""The controller's tuned numbers. `python -m surefoot.training.gains` searches for them on corpus clips."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....core.scene.friction import build_friction_rays
from ....core.scene.mjcf import PerJoint
from .layout import RAYS


class PerWrenchAxis(NamedTuple):
    """A number for each part of a wrench. The world's X and Y share one, so the heading makes no difference."""

    horizontal: float
    vertical: float
    tilt: float
    yaw: float


_JOINT_WEIGHTS = PerJoint(
    pelvis=0.085, spine1=0.05, spine2=0.05, spine3=0.05, neck=0.025, head=0.025,
    hip=0.0058, knee=0.0058, ankle=0.00075, foot=0.0018, collar=0.01, shoulder=0.016, elbow=0.016, wrist=0.02,
)  # fmt: skip
_MOTOR_STIFFNESS = PerJoint(
    pelvis=0, spine1=83, spine2=83, spine3=83, neck=13, head=8,
    hip=79, knee=42, ankle=14, foot=15, collar=42, shoulder=80, elbow=80, wrist=60,
)  # fmt: skip
_BALANCE_STIFFNESS = PerWrenchAxis(horizontal=45.0, vertical=270.0, tilt=130.0, yaw=85.0)
_BALANCE_DAMPING = PerWrenchAxis(horizontal=14.0, vertical=16.0, tilt=26.0, yaw=9.0)
_WRENCH_WEIGHTS = PerWrenchAxis(horizontal=215.0, vertical=52.0, tilt=1450.0, yaw=4700.0)
_RESIDUAL_COMPLIANCE = PerWrenchAxis(horizontal=0.0018, vertical=0.0009, tilt=0.0027, yaw=0.05)


@dataclass(frozen=True)
class ControllerGains:
    """A *weight* multiplies a squared error in the QP's cost, where the body's mean square acceleration has weight 1.

    A *compliance* is the inverse of a weight: the larger it is, the more freely the QP uses that force.
    The shipped policy was trained with the defaults.
    """

    # Following the pose.
    joint_stiffness: float = 215.0
    """1/s^2: desired angular acceleration for each radian of error."""
    joint_damping: float = 35.0
    """1/s."""
    pelvis_stiffness: float = 500.0
    """1/s^2."""
    pelvis_damping: float = 28.0
    """1/s."""
    joint_weights: PerJoint = _JOINT_WEIGHTS
    """m^2. Joints with a low weight leave the target first."""
    motor_stiffness: PerJoint = _MOTOR_STIFFNESS
    """N m/rad, added to the QP's torque. Without it a hand on the floor, which has almost no inertia, rolls over."""
    usable_torque: float = 0.96
    """The share of a motor's limit at which the QP holds a saturated motor."""
    torque_tolerance: float = 0.02
    """A motor counts as saturated once it passes `usable_torque` by this share of its limit."""

    # Balance.
    balance_stiffness: PerWrenchAxis = _BALANCE_STIFFNESS
    """1/s^2, on the error in the centre of mass and in the whole body's orientation."""
    balance_damping: PerWrenchAxis = _BALANCE_DAMPING
    """1/s, on the error in momentum."""
    wrench_weights: PerWrenchAxis = _WRENCH_WEIGHTS
    """On missing the desired wrench."""

    # Jumps.
    flight_stiffness_share: float = 0.39
    """The share of the linear `balance_stiffness` that is left in the air, where only the residual wrench can act."""
    flight_damping_share: float = 0.16
    """The same for `balance_damping`."""
    flight_feedforward_share: float = 0.7
    """The share of the target's own wrench that is desired in the air."""
    take_off_frames: int = 3
    """So many frames before lift-off count as the take-off. The vertical speed then sets the height of the jump."""
    take_off_damping_factor: float = 1.8
    """On the vertical `balance_damping` during the take-off."""
    take_off_weight_factor: float = 5.0
    """On the vertical `wrench_weights` during the take-off."""
    early_push_share: float = 0.86
    """Half of a frame's ground force acts after that frame. At lift-off, this share of that half is moved before it."""
    late_push_share: float = 0.25
    """The same at a landing, where the half before the frame is moved after it."""
    lift_off_frames: float = 0.3
    """How long the feet stay down after their last frame on the ground."""

    # Points near the ground.
    point_stiffness: float = 500.0
    """1/s^2."""
    point_damping: float = 41.0
    """1/s."""
    stance_damping: float = 55.0
    """1/s, for a point that should stay where it is."""
    stance_vertical_weight: float = 17.0
    stance_horizontal_weight: float = 5.0
    swing_vertical_weight: float = 0.1
    swing_horizontal_weight: float = 0.024
    other_parts_share: float = 0.15
    """The share of these four weights for points that are not on a foot."""
    press_depth: float = 0.001
    """Metres below the ground at which a planted point is aimed, so that it keeps contact."""
    lifted_height: float = 0.02
    """Metres. A point that should be planted but is this high is pulled down with half the weight."""

    # Foot placement, and drift from the target's path.
    step_position_gain: float = 0.85
    """Metres that a swing foot's goal moves for each metre that the centre of mass is ahead of the target."""
    step_velocity_gain: float = 0.28
    """Seconds: the same for each m/s."""
    drift_recovery_share: float = 0.3
    """The share of the drift that each footstep takes back."""
    drift_rate: float = 4.5
    """1/s at which the target is shifted to where the planted feet really are."""
    flight_drift_rate: float = 17.0
    """1/s at which it is shifted to where a flying body really is."""
    least_planted: float = 0.3
    """The feet shift the target only while more than this many points are planted. A point can count in part."""

    # Heights of a point in the target, in metres, below which it is...
    planted_height: float = 0.0008
    """...pressed to the ground."""
    resting_height: float = 0.003
    """...held still."""
    bearing_height: float = 0.0042
    """...used to push."""
    down_height: float = 0.007
    """...on the ground, so that the frame is not one of flight."""
    near_height: float = 0.06
    """...steered at all."""

    # Contact forces.
    touch_height: float = 0.006
    """Metres. A simulated point is in contact if it is this low, or will be within `touch_seconds`."""
    touch_seconds: float = 0.03
    pivot_speed: float = 0.08
    """m/s. Load is kept off the points of a foot that the target slides faster than this."""
    friction: float = 1.0
    """The coefficient that the QP assumes."""
    contact_compliance: float = 24.0

    # The residual wrench.
    residual_compliance: PerWrenchAxis = _RESIDUAL_COMPLIANCE
    flight_residual_share: float = 0.34
    """The share of `residual_compliance` that is left in the air."""
    residual_dead_zone: float = 0.025
    """Body weights that are taken off any residual that the QP asks for, so that the body meets small needs itself."""
    least_residual: float = 1e-4
    """Body weights. A smaller residual is not applied."""
    residual_rate: float = 53.0
    """1/s at which the residual follows what the QP asks for."""


GAINS = ControllerGains()


def _gains_to_arrays(gains: ControllerGains) -> dict[str, np.ndarray]:
    """A `PerWrenchAxis` becomes six numbers, and a `PerJoint` one for each DOF, with 0 for the root's translation."""
    arrays = {"friction_rays": build_friction_rays(gains.friction, RAYS)}
    for name, value in vars(gains).items():
        if isinstance(value, PerWrenchAxis):
            value = np.repeat(value, (2, 1, 2, 1))
        elif isinstance(value, PerJoint):
            value = np.concatenate([np.zeros(3), np.repeat(value.in_model_order(), 3)])
        arrays[name] = np.asarray(value)
    return arrays


_PACKED_GAINS = np.dtype([(name, "f8", value.shape) for name, value in _gains_to_arrays(GAINS).items()])


def pack_gains(gains: ControllerGains) -> np.ndarray:
    """One record for the compiled code. Its type does not depend on the values, so other gains need no compiling."""
    return np.array([tuple(_gains_to_arrays(gains).values())], _PACKED_GAINS)
