"""Fine-tuning the policy on one clip with PPO, starting from the states of its best rollout so far."""

import math
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from ...cancellable import run_cancellable
from ..policy.episodes import GROUP_SIZE, EpisodeRunner, EpisodeSpec, PPOSettings
from ..policy.network import DECISION_FRAMES, Policy
from ..result import TrackingResult
from ..simulation.rollout import Rollout
from .time_budget import TimeBudget

_PPO = PPOSettings(learning_rate=1.5e-3, clip=2.0, epochs=2)


@dataclass(frozen=True)
class FineTuningSettings:
    ppo: PPOSettings = _PPO
    """Much larger steps than in pretraining, which would change nothing in a few dozen updates."""
    groups: int = 6
    """Groups of bodies that run at once."""
    decisions_per_update: int = 10
    episode_frames: int = 30
    repetitions: int = 60
    """In one round, so many frames are simulated for each frame that needs improving."""


class _RolloutSampler:
    """Starts episodes from the states that `rollout` had in the marked frames."""

    def __init__(self, rollout: Rollout, marked: np.ndarray, episode_frames: int) -> None:
        self._rollout, self._episode_frames = rollout, episode_frames
        latest = max(len(rollout.states) - 1 - 2 * DECISION_FRAMES, 0)
        self._starts = np.minimum(np.flatnonzero(marked), latest) // DECISION_FRAMES * DECISION_FRAMES

    def draw(self, random: np.random.Generator) -> EpisodeSpec:
        first, rollout = random.choice(self._starts), self._rollout
        last = min(first + self._episode_frames, len(rollout.states) - 1)
        return EpisodeSpec(rollout.states[first], first, last, rollout.residual_limits[first])

    def record_outcome(self, episode: EpisodeSpec, mean_residual: float, falls: int) -> None:
        """Outcomes are not used: the starts change only when the whole clip has been tracked again."""


class FineTuner:
    """Trains a copy of `policy`. It keeps its weights and its optimiser's state from one round to the next."""

    def __init__(
        self, policy: Policy, budget: TimeBudget, random: np.random.Generator, settings: FineTuningSettings
    ) -> None:
        self._first_policy, self._budget, self._random, self._settings = policy, budget, random, settings

    @cached_property
    def _learner(self) -> Any:
        """Made on first use, because torch is slow to import and many clips never need it."""
        ppo = run_cancellable(lambda: import_module("..policy.ppo", __package__), self._budget.tick)
        return run_cancellable(lambda: ppo.PPOLearner(self._first_policy, self._settings.ppo), self._budget.tick)

    def train(self, result: TrackingResult, marked: np.ndarray) -> Policy:
        """The policy after one round on the `marked` frames (T,) of `result`, or when the time is up."""
        settings, tracker, learner = self._settings, result.tracker, self._learner
        runner = EpisodeRunner(
            tracker.table,
            tracker.observe,
            _RolloutSampler(result.rollout, marked, settings.episode_frames),
            settings.groups,
            relative=True,
            seed=int(self._random.integers(2**31)),
            rewards=tracker.settings.rewards,
        )
        frames_per_update = settings.groups * GROUP_SIZE * settings.decisions_per_update * DECISION_FRAMES
        for _ in range(math.ceil(settings.repetitions * marked.sum() / frames_per_update)):
            if not self._budget.has_time():
                break
            learner.learn(runner.run(learner.policy, settings.decisions_per_update, self._budget.tick), self._random)
        return learner.policy
