"""Sampling-based model-predictive control: while tracking, try many offsets to the next decisions, and use the best."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..controller.layout import ACTIONS
from ..policy.network import DECISION_FRAMES, Policy, decisions_to_actions
from ..policy.rewards import compute_reward
from ..simulation.batched_sim import BatchedSim
from ..simulation.rollout import Rollout
from ..tracker import Tracker
from .ranking import RankingSettings, is_poor
from .time_budget import TimeBudget


@dataclass(frozen=True)
class SamplingSettings:
    sample_pairs: int = 8
    """Antithetic pairs of samples in each iteration."""
    elites: int = 4
    """The next iteration is centred on the mean of so many best samples."""
    horizon: int = 8
    """Decisions that each sample looks ahead."""
    replan_interval: int = 2
    """Decisions that are carried out before sampling again."""
    min_spread: float = 0.15
    """Each pair's standard deviation is drawn between this and `max_spread`, in the units of a decision."""
    max_spread: float = 0.7
    noise_smoothing: float = 0.8
    """Decisions: the width of the Gaussian that smooths the noise over time."""
    terminal_weight: float = 4.0
    """The horizon's last frame counts so many more times, in place of what would follow it."""


class ActionSampler:
    """A `DecisionOffset` for `Tracker.run`. It improves `offsets` (decisions, 15) in place, `iterations` at a time."""

    def __init__(
        self,
        tracker: Tracker,
        policy: Policy,
        offsets: np.ndarray,
        iterations: int,
        budget: TimeBudget,
        random: np.random.Generator,
        settings: SamplingSettings,
        ranking: RankingSettings,
    ) -> None:
        self._tracker, self._policy, self._offsets, self._iterations = tracker, policy, offsets, iterations
        self._budget, self._random, self._settings, self._ranking = budget, random, settings, ranking
        self._sim = BatchedSim(tracker.table, 2 * settings.sample_pairs)

    def __call__(self, rollout: Rollout, frame: int) -> np.ndarray:
        decision = frame // DECISION_FRAMES
        if decision % self._settings.replan_interval == 0 and self._budget.has_time():
            self._improve(rollout, frame, self._offsets[decision : decision + self._settings.horizon])
        return self._offsets[decision]

    def _improve(self, rollout: Rollout, frame: int, offsets: np.ndarray) -> None:
        """As in the cross-entropy method, samples are centred on the last elites. `offsets` keeps the best one seen."""
        settings = self._settings
        (best,), has_poor_frame = self._evaluate(rollout, frame, offsets[None])
        centre = np.zeros_like(offsets)  # relative to `offsets`
        for _ in range(self._iterations):
            if not (has_poor_frame and self._budget.has_time()):
                break
            noise = self._random.normal(size=(settings.sample_pairs, len(offsets), ACTIONS))
            spreads = self._random.uniform(settings.min_spread, settings.max_spread, (len(noise), 1, 1))
            noise = gaussian_filter1d(noise, settings.noise_smoothing, axis=1) * spreads
            changes = centre + np.concatenate([noise, -noise])
            changes[0] = centre
            returns, _ = self._evaluate(rollout, frame, offsets + changes)
            order = np.argsort(-returns)
            centre = changes[order[: settings.elites]].mean(0)
            if returns[order[0]] > best:
                best, centre = returns[order[0]], centre - changes[order[0]]
                offsets += changes[order[0]]

    def _evaluate(self, rollout: Rollout, first: int, offsets: np.ndarray) -> tuple[np.ndarray, bool]:
        """The returns (N,) of `offsets` (N, decisions, 15) from frame `first`, and whether any had a poor frame."""
        tracker, count, reward_settings = self._tracker, len(offsets), self._tracker.settings.rewards
        last = min(first + offsets.shape[1] * DECISION_FRAMES, len(rollout.states) - 1)
        states, is_tracking, has_poor_frame = rollout.states[[first] * count], np.ones(count, bool), False
        returns, rewards = np.zeros(count), np.zeros(count)
        for frame in range(first, last):
            if tracker.skipped[frame + 1] or not is_tracking.any():
                break
            frames, limits = np.full(count, frame), np.full(count, rollout.residual_limits[frame])
            decision, frames_since = divmod(frame - first, DECISION_FRAMES)
            if not frames_since:
                self._budget.tick()
                decisions = tracker.decide(self._policy, states, frames, limits)
                actions = decisions_to_actions(decisions + offsets[:, decision])
            states, outcomes, *_ = self._sim.advance(states, frames, actions, limits)
            rewards = compute_reward(states, outcomes, reward_settings, relative=False) * is_tracking
            fell = is_tracking & tracker.has_failed(outcomes, frames + 1, limits)
            # Rewards are negative, so a fall also pays for the frames that it misses.
            returns += rewards - fell * (reward_settings.fall_penalty + last - frame) * DECISION_FRAMES
            is_tracking &= ~fell
            has_poor_frame = has_poor_frame or bool(is_poor(outcomes, self._ranking).any())
        return returns + self._settings.terminal_weight * rewards, has_poor_frame
