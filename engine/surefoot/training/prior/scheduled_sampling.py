"""Scheduled sampling: the prior runs on its own output for a few frames, and is taught the way back to the truth."""

from typing import NamedTuple

import numpy as np

from ...core.drop.character.particles import (
    ANKLES,
    BALLS,
    FEET,
    HORIZONTAL,
    IS_ANCESTOR,
    KNEES,
    MASS_SHARES,
    is_planted,
)
from ...core.drop.prior import ACCELERATION_UNIT, PriorInput, compute_features, extract_goal
from ...core.motion.skeleton import JOINT_COUNT
from .dataset import PriorDataset

LONGEST_ROLLOUT = 10
"""Frames."""
LATE_SHARE = 0.1
"""Of the feet that the prior lifts, those that are held down a frame longer all the same."""
POSITION_NOISE, VELOCITY_NOISE = 0.004, 0.0012
"""Metres, and metres a frame, for each bone; it adds up along a limb."""
STIFFNESS, DAMPING = 0.1, 0.45
"""The shares of a position's and a velocity's error that one frame is to take back."""
PARTICLE_WEIGHTS = np.ones(JOINT_COUNT, np.float32)
PARTICLE_WEIGHTS[[*ANKLES, *BALLS, *KNEES]] = 1.6
PARTICLE_WEIGHTS /= PARTICLE_WEIGHTS.sum()
_SHARES, _LEVEL, _CHAINS = (
    MASS_SHARES.astype(np.float32),
    HORIZONTAL.astype(np.float32),
    IS_ANCESTOR.T.astype(np.float32),
)


class PriorBatch(NamedTuple):
    features: np.ndarray
    cues: np.ndarray
    wanted: np.ndarray  # (N, 22, 3) accelerations, as the network gives them
    contacts: np.ndarray


class ScheduledSampler:
    def __init__(self, examples: PriorDataset, count: int, random: np.random.Generator, noise: float = 1.0) -> None:
        self._examples, self._random, self._noise = examples, random, noise
        self._starts, self._planted = examples.lesson_frames(), is_planted(examples.down)
        self._frames, self._left = np.zeros((2, count), int)
        self._errors = np.zeros((2, count, JOINT_COUNT, 3), np.float32)  # of position and of velocity
        self._down = np.zeros((count, 4), bool)
        self._restart(np.arange(count))

    @staticmethod
    def millimetres(accelerations: np.ndarray) -> float:
        return float(1000 * ACCELERATION_UNIT * np.linalg.norm(accelerations, axis=2).mean())

    def lesson(self) -> PriorBatch:
        examples, frames = self._examples, self._frames
        before, now, after = (examples.positions[frames + shift] for shift in (-1, 0, 1))
        # A planted foot is wherever it landed, and is held there.
        held = (examples.down[frames] & examples.down[frames + 1])[..., None]
        self._errors[0][:, FEET] *= np.where(held, _LEVEL, 1)
        self._errors[1][:, FEET] *= ~held
        astray, drifting = self._errors
        positions, velocities = now + astray, now - before + drifting
        goal = extract_goal(examples.positions, self._planted, examples.goal[frames], examples.last[frames])
        clearances = positions[:, FEET, 2] - examples.standing_heights[frames]
        situation = PriorInput(positions, velocities, clearances, goal)
        features, cues, self._axes = compute_features(situation)
        back = astray - (_SHARES @ astray * _LEVEL)[:, None]
        back[:, FEET] *= ~held
        self._true = after - 2 * now + before
        wanted = (self._true - STIFFNESS * back - DAMPING * drifting) @ self._axes / ACCELERATION_UNIT
        return PriorBatch(features, cues, wanted, examples.down[frames + 1].astype(np.float32))

    def advance(self, accelerations: np.ndarray, contact_logits: np.ndarray) -> None:
        """By the network's answer to the last lesson. As in the simulation, a foot that it leaves down stays put."""
        astray, drifting = self._errors
        drifting += ACCELERATION_UNIT * accelerations @ self._axes.swapaxes(1, 2) - self._true
        late = np.tile(self._random.random((len(astray), 2)) < LATE_SHARE, 2)
        down = (contact_logits > 0) | (self._down & late)
        now, after = (self._examples.positions[self._frames + shift][:, FEET] for shift in (0, 1))
        held = (down & self._down & ~self._examples.down[self._frames + 1])[..., None]
        stops = (now - after - drifting[:, FEET]) * held
        stops[:, :2] = np.where(held[:, :2], stops[:, :2], stops[:, 2:])
        drifting[:, FEET] += stops
        drifting[:, KNEES] += stops[:, :2] / 2
        astray += drifting
        self._down = down
        self._frames, self._left = self._frames + 1, self._left - 1
        lost = abs(self._errors[0]).max((1, 2)) > 0.3
        self._restart(np.flatnonzero((self._left == 0) | lost | ~self._examples.usable[self._frames]))

    def _restart(self, rows: np.ndarray) -> None:
        random, count = self._random, len(rows)
        self._frames[rows] = self._starts[random.integers(len(self._starts), size=count)]
        self._left[rows] = random.integers(1, LONGEST_ROLLOUT + 1, count)
        self._down[rows] = self._examples.down[self._frames[rows]]
        errors = _CHAINS @ random.standard_normal((2, count, JOINT_COUNT, 3), np.float32)
        errors -= (_SHARES @ errors * _LEVEL)[:, :, None]
        scales = np.multiply.outer([POSITION_NOISE, VELOCITY_NOISE], self._noise * random.exponential(0.7, count))
        self._errors[:, rows] = errors * scales[..., None, None]
