"""How the trunk, head and arms answer a stumble: damped springs, thrown by inertia and drawn by reflexes.

A lean or a swing is a vector in the floor's plane, in radians, that points where the part's far end goes.
"""

import numpy as np

from ...core.drop.character.particles import IS_ANCESTOR, clamp_norm
from ...core.motion.skeleton import JOINT, JOINT_COUNT
from .stepper import STEP, Stepper

ARM_LENGTH = 0.42
"""Metres, as a pendulum."""
SHOULDER_HEIGHT = 0.45
"""Metres above the hips."""
_OUTWARD = np.array([1.0, -1.0])[:, None]
_LOOSE = IS_ANCESTOR[JOINT["spine1"]] * np.where(
    IS_ANCESTOR[[JOINT["left_shoulder"], JOINT["right_shoulder"]]].any(0), 1, 0.3
)


class Spring:
    def __init__(self, shape: tuple[int, ...], rate: float, damping: float) -> None:
        """`rate` is in rad/s, and a `damping` of 1 is critical."""
        self.value, self._velocity, self.acceleration = np.zeros((3, *shape))
        self._rate, self._damping = rate, damping

    def step(self, rest: np.ndarray | float, drive: np.ndarray | float = 0.0) -> None:
        self.acceleration = self._rate * (self._rate * (rest - self.value) - 2 * self._damping * self._velocity) + drive
        self._velocity = self._velocity + STEP * self.acceleration
        self.value = self.value + STEP * self._velocity


class UpperBody:
    def __init__(self, count: int, random: np.random.Generator) -> None:
        self.lean, self.nod = Spring((count, 2), 6, 0.7), Spring((count, 2), 11, 0.6)
        self.arms, self.alarm = Spring((count, 2, 2), 6.5, 0.5), Spring((count,), 8, 0.9)
        self.yaw, self.twist, self.sink = Spring((count,), 7, 0.8), Spring((count,), 8, 0.6), Spring((count,), 9, 0.9)
        self.joints = Spring((count, JOINT_COUNT, 3), 7, 0.7)
        self.push_lean = np.zeros((count, 2))
        # Where on the body each episode is pushed decides what gives.
        self._height = np.where(random.random(count) < 0.8, random.uniform(1.5, 6, count), random.uniform(-3, 1, count))
        self._off_centre = random.normal(0, 1.2, (3, count)) * [[1], [1], [0.12]]
        self._flail = random.normal(0, 1, (count, JOINT_COUNT, 3)) * random.exponential(1.6, (count, 1, 1))

    def step(self, stepper: Stepper, push: np.ndarray, left: np.ndarray) -> None:
        """`push` (E, 2) is in m/s^2 of the whole body, and `left` (E, 2) is the body's own."""
        ahead, force = left[:, ::-1] * [1, -1], np.linalg.norm(push, axis=1)
        falling = clamp_norm(stepper.shortfall, 0.5)
        backward = np.maximum(-(falling * ahead).sum(1, keepdims=True), 0)
        stride = ((stepper.offsets[:, 0] - stepper.offsets[:, 1]) * ahead).sum(1)
        self.alarm.step(stepper.urgency)
        # The trunk goes with the fall, except backward, where people fold at the hips.
        self.push_lean = self._height[:, None] * push
        self.lean.step(0.4 * falling + 0.65 * backward * ahead, self.push_lean)
        self.nod.step(-0.5 * self.lean.value, -0.55 * self.lean.acceleration)
        self.yaw.step(stepper.yaws.mean(1) - 0.35 * stride, self._off_centre[0] * force)
        self.twist.step(0.45 * stride, self._off_centre[1] * force)
        self.sink.step(0.045 * self.alarm.value, self._off_centre[2] * force)
        self.joints.step(0, self._flail * _LOOSE[:, None] * force[:, None, None])

        # Arms are left behind, then swing against the legs, out for balance and away from the fall.
        shoulders = stepper.departure + SHOULDER_HEIGHT * self.lean.acceleration
        reach = (0.3 * self.alarm.value[:, None] + 1.3 * backward) * ahead - 0.7 * falling * (backward == 0)
        against = -0.9 * _OUTWARD * (stride[:, None] * ahead)[:, None]
        spread = 0.8 * _OUTWARD * (self.alarm.value[:, None] * left)[:, None]
        self.arms.step(reach[:, None] + against + spread, -0.75 * shoulders[:, None] / ARM_LENGTH)
