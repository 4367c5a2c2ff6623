"""Scheduled sampling: the prior runs on its own output for a few frames, and learns to steer back to the truth."""

from typing import NamedTuple

import numpy as np

from ...core.drop.character.particles import FEET, HORIZONTAL, IS_ANCESTOR, KNEES, MASS_SHARES, is_planted
from ...core.drop.prior import ACCELERATION_UNIT, PriorInput, compute_features, extract_goal
from ...core.drop.settings import DEFAULT_SETTINGS
from ...core.motion.skeleton import JOINT_COUNT
from .config import PriorTrainingConfig
from .dataset import PriorDataset

_MAX_ERROR = 0.3
"""Metres. A rollout that is further than this from the truth starts again."""
_MASS_SHARES, _HORIZONTAL = MASS_SHARES.astype(np.float32), HORIZONTAL.astype(np.float32)
_LANDING_HEIGHT = DEFAULT_SETTINGS.feet.landing_height
_LANDING_GAINS, _SWINGING_GAINS = np.array([[0, 0, 4], [1, 1, 3]], np.float32)
_CHAINS = IS_ANCESTOR.T.astype(np.float32)


class PriorBatch(NamedTuple):
    features: np.ndarray
    cues: np.ndarray
    accelerations: np.ndarray  # (N, 22, 3) the targets, in the network's axes and units
    contacts: np.ndarray  # (N, 4) the targets


class ScheduledSampler:
    """`count` rollouts, each at a row of the dataset. `batch` holds their next inputs and targets.

    A rollout is stored as its error from the dataset's frame, in position and in velocity.
    """

    def __init__(
        self, dataset: PriorDataset, count: int, config: PriorTrainingConfig, random: np.random.Generator
    ) -> None:
        self._dataset, self._config, self._random = dataset, config, random
        self._starts, self._planted = dataset.list_training_rows(config.recovery_distance), is_planted(dataset.contacts)
        self._rows, self._frames_left = np.zeros((2, count), int)
        self._errors = np.zeros((2, count, JOINT_COUNT, 3), np.float32)
        self._contacts = np.zeros((count, 4), bool)
        self._restart(np.arange(count))
        self._prepare_batch()

    def advance(self, accelerations: np.ndarray, contact_logits: np.ndarray) -> None:
        """Move on one frame by the network's output for `batch`. As in DROP, a foot that it leaves down stays still."""
        dataset, rows = self._dataset, self._rows
        position_errors, velocity_errors = self._errors
        velocity_errors += ACCELERATION_UNIT * accelerations @ self._axes.swapaxes(1, 2) - self._true_accelerations
        late = np.tile(self._random.random((len(rows), 2)) < self._config.late_lift_share, 2)
        contacts = (contact_logits > 0) | (self._contacts & late)
        now, after = (dataset.positions[rows + shift][:, FEET] for shift in (0, 1))
        wrongly_held = (contacts & self._contacts & ~dataset.contacts[rows + 1])[..., None]
        braking = (now - after - velocity_errors[:, FEET]) * wrongly_held
        braking[:, :2] = np.where(wrongly_held[:, :2], braking[:, :2], braking[:, 2:])  # a held ball holds its ankle
        velocity_errors[:, FEET] += braking
        velocity_errors[:, KNEES] += braking[:, :2] / 2
        position_errors += velocity_errors
        self._contacts, self._rows, self._frames_left = contacts, rows + 1, self._frames_left - 1
        lost = abs(position_errors).max((1, 2)) > _MAX_ERROR
        self._restart(np.flatnonzero((self._frames_left == 0) | lost | ~dataset.usable[self._rows]))
        self._prepare_batch()

    def _prepare_batch(self) -> None:
        """The target is the true acceleration, less a spring and a damper on the rollout's error."""
        dataset, rows, config = self._dataset, self._rows, self._config
        before, now, after = (dataset.positions[rows + shift] for shift in (-1, 0, 1))
        position_errors, velocity_errors = self._errors
        # A planted foot stays on the floor where it landed, even if that is not where the truth has it.
        # One that the prior has not put down stays in the air, so that it learns to.
        self._contacts &= (
            now[:, FEET, 2] + position_errors[:, FEET, 2] - dataset.standing_heights[rows] < _LANDING_HEIGHT
        )
        held = (dataset.contacts[rows] & dataset.contacts[rows + 1] & self._contacts)[..., None]
        position_errors[:, FEET] *= np.where(held, _HORIZONTAL, 1)
        velocity_errors[:, FEET] *= ~held
        sunk = np.maximum(
            np.minimum(dataset.standing_heights[rows] - now[:, FEET, 2], 0) - position_errors[:, FEET, 2], 0
        )
        position_errors[:, FEET, 2] += sunk
        velocity_errors[:, FEET, 2] += sunk
        positions, velocities = now + position_errors, now - before + velocity_errors
        goal = extract_goal(dataset.positions, self._planted, dataset.goal[rows], dataset.last[rows])
        clearances = positions[:, FEET, 2] - dataset.standing_heights[rows]
        features, cues, self._axes = compute_features(PriorInput(positions, velocities, clearances, goal))
        pose_errors = position_errors - (_MASS_SHARES @ position_errors * _HORIZONTAL)[:, None]
        pose_errors[:, FEET] *= ~held
        # A foot that is late to land comes straight down. A swinging one must keep its clearance.
        pose_errors[:, FEET] *= np.where(dataset.contacts[rows + 1, :, None], _LANDING_GAINS, _SWINGING_GAINS)
        self._true_accelerations = after - 2 * now + before
        targets = self._true_accelerations - config.position_gain * pose_errors - config.velocity_gain * velocity_errors
        contacts = dataset.contacts[rows + 1].astype(np.float32)
        self.batch = PriorBatch(features, cues, targets @ self._axes / ACCELERATION_UNIT, contacts)

    def _restart(self, rollouts: np.ndarray) -> None:
        """Start these rollouts at random rows, with errors that leave the centre of mass's ground position alone."""
        config, random, count = self._config, self._random, len(rollouts)
        self._rows[rollouts] = self._starts[random.integers(len(self._starts), size=count)]
        self._frames_left[rollouts] = random.integers(1, config.max_rollout_frames + 1, count)
        self._contacts[rollouts] = self._dataset.contacts[self._rows[rollouts]]
        errors = _CHAINS @ random.standard_normal((2, count, JOINT_COUNT, 3), np.float32)
        errors -= (_MASS_SHARES @ errors * _HORIZONTAL)[:, :, None]
        scales = np.multiply.outer([config.position_noise, config.velocity_noise], random.exponential(0.7, count))
        errors *= scales[..., None, None]
        chances = random.random((count, 2))
        hovering = (
            np.hstack([chances < config.hover_share / 3, chances < config.hover_share]) & self._contacts[rollouts]
        )
        errors[0][:, FEET, 2] += hovering * random.uniform(0.01, 0.05, (count, 4))
        self._contacts[rollouts] &= ~hovering
        self._errors[:, rollouts] = errors
