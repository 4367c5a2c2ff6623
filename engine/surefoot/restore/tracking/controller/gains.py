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

    def for_wrench(self) -> np.ndarray:
        return np.repeat(self, (2, 1, 2, 1))


_JOINT_WEIGHTS = PerJoint(
    pelvis=0.085, spine1=0.09, spine2=0.098, spine3=0.05, neck=0.025, head=0.044,
    hip=0.0058, knee=0.0021, ankle=0.00075, foot=0.00075, collar=0.01, shoulder=0.0095, elbow=0.016, wrist=0.02,
)  # fmt: skip
_MOTOR_STIFFNESS = PerJoint(
    pelvis=0, spine1=130.0, spine2=33.0, spine3=83, neck=13, head=3.5,
    hip=440.0, knee=76.0, ankle=14, foot=15, collar=42, shoulder=80, elbow=80, wrist=110.0,
)  # fmt: skip
_BALANCE_COSTS = PerWrenchAxis(horizontal=690.0, vertical=310000.0, tilt=30000.0, yaw=15000.0)
_MOMENTUM_COSTS = PerWrenchAxis(horizontal=67.0, vertical=100.0, tilt=500.0, yaw=320.0)
_WRENCH_WEIGHTS = PerWrenchAxis(horizontal=60.0, vertical=77.0, tilt=120.0, yaw=2000.0)
_RESIDUAL_COMPLIANCE = PerWrenchAxis(horizontal=0.00038, vertical=7.7e-05, tilt=0.00045, yaw=0.018)


@dataclass(frozen=True)
class ControllerGains:
    """A *weight* multiplies a squared error in the QP's cost, where the body's mean square acceleration has weight 1.

    A *compliance* is the inverse of a weight: the larger it is, the more freely the QP uses that force.
    The shipped policy was trained with the defaults.
    """

    # Following the pose.
    joint_stiffness: float = 680.0
    """1/s^2: desired angular acceleration for each radian of error."""
    joint_damping: float = 59.0
    """1/s."""
    pelvis_stiffness: float = 3200.0
    """1/s^2."""
    pelvis_damping: float = 52.0
    """1/s."""
    joint_weights: PerJoint = _JOINT_WEIGHTS
    """m^2. Joints with a low weight leave the target first."""
    motor_stiffness: PerJoint = _MOTOR_STIFFNESS
    """N m/rad, added to the QP's torque. Without it a hand on the floor, which has almost no inertia, rolls over."""
    usable_torque: float = 0.96
    """The share of a motor's limit at which the QP holds a saturated motor."""
    torque_tolerance: float = 0.02
    """A motor counts as saturated once it passes `usable_torque` by this share of its limit."""

    # Balance. `regulator.py` derives the feedback from these.
    balance_costs: PerWrenchAxis = _BALANCE_COSTS
    """1/s^4, on the mean square distance by which an error in the centre of mass or the orientation moves the body."""
    momentum_costs: PerWrenchAxis = _MOMENTUM_COSTS
    """1/s^2, the same for its speed."""
    reach_cost: float = 2000.0
    """1/s^4, on the error in a standing limb's place, relative to the centre of mass."""
    misplacement_cost: float = 100000.0
    """The same for its place itself, among props."""
    wrench_weights: PerWrenchAxis = _WRENCH_WEIGHTS
    """On missing the desired wrench, beside what that costs later."""
    normal_freedom: float = 0.3
    """The compliance that the regulator expects of contacts that carry one body weight, along their normal."""
    tangent_freedom: float = 0.028
    force_freedom_power: float = 0.63
    """Both grow with this power of the load."""
    planned_residual_share: float = 0.88
    """The share of `residual_compliance` that the regulator counts on."""

    # Jumps.
    flight_feedforward_share: float = 0.7
    """The share of the target's own wrench that is desired in the air."""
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
    stance_horizontal_weight: float = 1.0
    swing_vertical_weight: float = 0.1
    swing_horizontal_weight: float = 0.039
    approach_weight: float = 0.013
    """Added to `swing_horizontal_weight` over the last `approach_seconds` before a foot or a hand comes down."""
    approach_seconds: float = 0.25
    hand_share: float = 0.3
    """The share of these weights for the points of a hand."""
    other_parts_share: float = 0.15
    """The same for points that are on neither a foot nor a hand."""
    press_depth: float = 0.001
    """Metres below the ground at which a planted point is aimed, so that it keeps contact."""
    lifted_height: float = 0.012
    """Metres. A point that should be planted but is this high is pulled down with half the weight."""

    # Drift from the target's path.
    drift_recovery_share: float = 0.3
    """The share of the drift that the balance feedback works against."""
    drift_rate: float = 3.5
    """1/s at which the target is shifted to where the planted feet really are."""
    flight_drift_rate: float = 13.0
    """1/s at which it is shifted to where a flying body really is."""
    rolling_drift_rate: float = 9.0
    """The same for a body that is on its hands, knees or back."""
    least_planted: float = 0.15
    """The feet shift the target only while more than this many points are planted. A point can count in part."""

    # Heights of a point in the target, in metres, below which it is...
    planted_height: float = 0.0014
    """...pressed to the ground."""
    resting_height: float = 0.003
    """...held still."""
    bearing_height: float = 0.0031
    """...used to push."""
    down_height: float = 0.007
    """...on the ground, so that the frame is not one of flight."""
    near_height: float = 0.06
    """...steered at all."""

    # Contact forces.
    touch_height: float = 0.0082
    """Metres. A simulated point is in contact if it is this low, or will be within `touch_seconds`."""
    touch_seconds: float = 0.021
    pivot_speed: float = 0.08
    """m/s. Load is kept off the points of a foot that the target slides faster than this."""
    friction: float = 1.0
    """The coefficient that the QP assumes."""
    contact_compliance: float = 24.0

    # The residual wrench.
    residual_compliance: PerWrenchAxis = _RESIDUAL_COMPLIANCE
    flight_residual_share: float = 0.85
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
            value = value.for_wrench()
        elif isinstance(value, PerJoint):
            value = np.concatenate([np.zeros(3), np.repeat(value.in_model_order(), 3)])
        arrays[name] = np.asarray(value)
    return arrays


_PACKED_GAINS = np.dtype([(name, "f8", value.shape) for name, value in _gains_to_arrays(GAINS).items()])


def pack_gains(gains: ControllerGains) -> np.ndarray:
    """One record for the compiled code. Its type does not depend on the values, so other gains need no compiling."""
    return np.array([tuple(_gains_to_arrays(gains).values())], _PACKED_GAINS)
