"""How the trunk, head and arms move in a stumble: damped springs, driven by inertia and by reflexes.

A lean or a swing is a vector in the floor's plane, in radians, that points the way the part's far end moves.
"""

import numpy as np

from ...core.drop.character.particles import IS_ANCESTOR, clamp_norm
from ...core.motion.skeleton import JOINT, JOINT_COUNT
from ...core.scene.body import GRAVITY
from .episodes import Episodes
from .reflexes import Reflexes
from .stepper import FRAME_SECONDS, OUTWARD, Stepper, weigh_forward

ARM_LENGTH = 0.42
"""Metres, as a pendulum."""
SHOULDER_HEIGHT = 0.45
"""Metres above the hips."""
_PUSHED_LAG = 0.5
"""The share of a push on the shoulders that does not reach the hands."""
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

    def __init__(self, episodes: Episodes, reflexes: Reflexes) -> None:
        count, self._episodes, self._reflexes = len(episodes.clips), episodes, reflexes
        self.lean, self.nod = Spring((count, 2), reflexes.lean_rate, 0.8), Spring((count, 2), 11, 0.6)
        self.arms = Spring((count, 2, 2), (GRAVITY / ARM_LENGTH) ** 0.5, 0.55)
        self.alarm, self.elbows = Spring((count,), 8, 0.9), Spring((count,), 8, 0.9)
        self.yaw, self.twist, self.sink = Spring((count,), 7, 0.8), Spring((count,), 8, 0.6), Spring((count,), 9, 0.9)
        self.joints = Spring((count, JOINT_COUNT, 3), 7, 0.7)
        self.push_lean = np.zeros((count, 2))

    def step(self, stepper: Stepper, push: np.ndarray, left: np.ndarray) -> None:
        """`push` (E, 2) is in m/s^2 of the whole body, and `left` (E, 2) points to the body's left."""
        ahead, force = left[:, ::-1] * [1, -1], np.linalg.norm(push, axis=1)
        falling, episodes, reflexes = clamp_norm(stepper.shortfall, 0.5), self._episodes, self._reflexes
        backward = np.maximum(-(falling * ahead).sum(1, keepdims=True), 0)
        stride = ((stepper.offsets[:, 0] - stepper.offsets[:, 1]) * ahead).sum(1)
        self.alarm.step(stepper.urgency)
        # The trunk leans with the fall. In a backward fall it folds forward at the hips, as people do.
        self.push_lean = episodes.levers[:, None] * push
        fold = (0.25 + reflexes.lean_with_fall) * backward * ahead
        self.lean.step(reflexes.lean_with_fall * falling + fold, self.push_lean)
        self.nod.step(-0.5 * self.lean.value, -0.55 * self.lean.acceleration)
        self.yaw.step(stepper.yaws.mean(1) - 0.35 * stride, episodes.off_centre[0] * force)
        self.twist.step(0.45 * stride, episodes.off_centre[1] * force)
        self.sink.step(0.045 * self.alarm.value, episodes.off_centre[2] * force)
        self.joints.step(0, episodes.flails * _LOOSE[:, None] * force[:, None, None])

        # The arms lag behind the shoulders. Then they swing against the legs, outward, and away from the fall.
        # They are thrown out further in a sideways or backward fall, which a step catches less surely.
        awkward = np.linalg.norm(falling, axis=1, keepdims=True) * (1 - weigh_forward(falling, left))
        alarm, pushed = self.alarm.value[:, None], push + SHOULDER_HEIGHT * self.push_lean
        own = stepper.departure + SHOULDER_HEIGHT * self.lean.acceleration - pushed
        reach = 1.3 * backward * ahead - reflexes.arm_trail * falling * (backward == 0)
        against = -reflexes.arm_swing * OUTWARD * (stride[:, None] * ahead)[:, None]
        spread = OUTWARD * ((reflexes.arm_spread * alarm + 0.8 * awkward) * left)[:, None]
        lag = (_PUSHED_LAG * pushed + reflexes.arm_lag * own) / ARM_LENGTH
        self.arms.step(reach[:, None] + against + spread, -lag[:, None])
        self.elbows.step(reflexes.elbow_bend * stepper.urgency + 0.8 * awkward[:, 0])
