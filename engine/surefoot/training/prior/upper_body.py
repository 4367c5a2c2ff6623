"""How the trunk, head and arms move in a stumble: damped springs, driven by inertia and by reflexes.

A lean or a swing is a vector in the floor's plane, in radians, that points the way the part's far end moves.
"""

import numpy as np

from ...core.drop.character.particles import IS_ANCESTOR, clamp_norm
from ...core.motion.skeleton import JOINT, JOINT_COUNT
from .stepper import FRAME_SECONDS, OUTWARD, Stepper

ARM_LENGTH = 0.42
"""Metres, as a pendulum."""
SHOULDER_HEIGHT = 0.45
"""Metres above the hips."""
_IN_ARMS = IS_ANCESTOR[[JOINT["left_shoulder"], JOINT["right_shoulder"]]].any(0)
_LOOSE = IS_ANCESTOR[JOINT["spine1"]] * np.where(_IN_ARMS, 1, 0.3)
"""(22,) how much a push shakes each joint: the arms most, the spine and head less, and the legs not at all."""


class Spring:
    def __init__(self, shape: tuple[int, ...], rate: float, damping: float) -> None:
        """`rate` is in rad/s, and a `damping` of 1 is critical."""
        self.value, self._velocity, self.acceleration = np.zeros((3, *shape))
        self._rate, self._damping = rate, damping

    def step(self, rest: np.ndarray | float, drive: np.ndarray | float = 0.0) -> None:
        self.acceleration = self._rate * (self._rate * (rest - self.value) - 2 * self._damping * self._velocity) + drive
        self._velocity = self._velocity + FRAME_SECONDS * self.acceleration
        self.value = self.value + FRAME_SECONDS * self._velocity


class UpperBody:
    """A spring for each reaction, with a row for each episode. `alarm` follows the stepper's urgency."""

    def __init__(self, count: int, random: np.random.Generator) -> None:
        self.lean, self.nod = Spring((count, 2), 6, 0.7), Spring((count, 2), 11, 0.6)
        self.arms, self.alarm = Spring((count, 2, 2), 6.5, 0.5), Spring((count,), 8, 0.9)
        self.yaw, self.twist, self.sink = Spring((count,), 7, 0.8), Spring((count,), 8, 0.6), Spring((count,), 9, 0.9)
        self.joints = Spring((count, JOINT_COUNT, 3), 7, 0.7)
        self.push_lean = np.zeros((count, 2))
        # Each episode is pushed at another place on the body, which sets how much it leans, turns, twists and sinks.
        self._height = np.where(random.random(count) < 0.8, random.uniform(1.5, 6, count), random.uniform(-3, 1, count))
        self._off_centre = random.normal(0, 1.2, (3, count)) * [[1], [1], [0.12]]
        self._flail = random.normal(0, 1, (count, JOINT_COUNT, 3)) * random.exponential(1.6, (count, 1, 1))

    def step(self, stepper: Stepper, push: np.ndarray, left: np.ndarray) -> None:
        """`push` (E, 2) is in m/s^2 of the whole body, and `left` (E, 2) points to the body's left."""
        ahead, force = left[:, ::-1] * [1, -1], np.linalg.norm(push, axis=1)
        falling = clamp_norm(stepper.shortfall, 0.5)
        backward = np.maximum(-(falling * ahead).sum(1, keepdims=True), 0)
        stride = ((stepper.offsets[:, 0] - stepper.offsets[:, 1]) * ahead).sum(1)
        self.alarm.step(stepper.urgency)
        # The trunk leans with the fall. In a backward fall it folds forward at the hips, as people do.
        self.push_lean = self._height[:, None] * push
        self.lean.step(0.4 * falling + 0.65 * backward * ahead, self.push_lean)
        self.nod.step(-0.5 * self.lean.value, -0.55 * self.lean.acceleration)
        self.yaw.step(stepper.yaws.mean(1) - 0.35 * stride, self._off_centre[0] * force)
        self.twist.step(0.45 * stride, self._off_centre[1] * force)
        self.sink.step(0.045 * self.alarm.value, self._off_centre[2] * force)
        self.joints.step(0, self._flail * _LOOSE[:, None] * force[:, None, None])

        # The arms lag behind the shoulders. Then they swing against the legs, outward, and away from the fall.
        shoulders = stepper.departure + SHOULDER_HEIGHT * self.lean.acceleration
        reach = (0.3 * self.alarm.value[:, None] + 1.3 * backward) * ahead - 0.7 * falling * (backward == 0)
        against = -0.9 * OUTWARD * (stride[:, None] * ahead)[:, None]
        spread = 0.8 * OUTWARD * (self.alarm.value[:, None] * left)[:, None]
        self.arms.step(reach[:, None] + against + spread, -0.75 * shoulders[:, None] / ARM_LENGTH)
