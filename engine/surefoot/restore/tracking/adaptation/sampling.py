"""Sampling-based model-predictive control: while tracking, try many offsets to the next decisions, and use the best."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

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
    steady_share: float = 0.0
    """Noise of this size, which is the same in all of a sample's decisions, is added to that."""
    terminal_weight: float = 4.0
    """The horizon's last frame counts so many more times, in place of what would follow it."""


class Returns(NamedTuple):
    """Each sample's return (N,), whether it `fell` (N,), and whether any sample had a poor frame."""

    values: np.ndarray
    fell: np.ndarray
    has_poor_frame: bool


class OffsetSearch:
    """Searches for offsets to the policy's decisions. `simulated_frames` counts the work that it has done."""

    def __init__(
        self,
        tracker: Tracker,
        policy: Policy,
        random: np.random.Generator,
        settings: SamplingSettings,
        ranking: RankingSettings,
    ) -> None:
        self._tracker, self._policy, self._random, self._ranking = tracker, policy, random, ranking
        self.settings, self.simulated_frames = settings, 0
        self._sim = BatchedSim(tracker.table, 2 * settings.sample_pairs)

    def improve(
        self, rollout: Rollout, frame: int, offsets: np.ndarray, best: float, budget: TimeBudget
    ) -> Iterator[bool]:
        """Changes `offsets` (decisions, 18) from `frame` on, whose return is `best`, to the best that it has seen.

        Each iteration yields whether that is now a new one that does not fall. As in the cross-entropy method, samples
        are centred on the last elites.
        """
        settings, centre = self.settings, np.zeros_like(offsets)  # relative to `offsets`
        while budget.has_time():
            noise = self._random.normal(size=(settings.sample_pairs, len(offsets), ACTIONS))
            noise = gaussian_filter1d(noise, settings.noise_smoothing, axis=1)
            noise += settings.steady_share * self._random.normal(size=(len(noise), 1, ACTIONS))
            noise *= self._random.uniform(settings.min_spread, settings.max_spread, (len(noise), 1, 1))
            changes = centre + np.concatenate([noise, -noise])
            changes[0] = centre if centre.any() else changes[0]
            returns = self.evaluate(rollout, frame, offsets + changes, budget)
            order = np.argsort(-returns.values)
            centre, is_better = changes[order[: settings.elites]].mean(0), returns.values[order[0]] > best
            if is_better:
                best, centre = returns.values[order[0]], centre - changes[order[0]]
                offsets += changes[order[0]]
            yield is_better and not returns.fell[order[0]]

    def evaluate(self, rollout: Rollout, first: int, offsets: np.ndarray, budget: TimeBudget) -> Returns:
        """Of `offsets` (N, decisions, 18) from frame `first`. Samples that have fallen are not simulated on."""
        tracker, rewards = self._tracker, self._tracker.settings.rewards
        last = min(first + offsets.shape[1] * DECISION_FRAMES, len(rollout.states) - 1)
        states, tracking, has_poor_frame = rollout.states[[first] * len(offsets)], np.arange(len(offsets)), False
        values, latest = np.zeros(len(offsets)), np.zeros(len(offsets))
        for frame in range(first, last):
            if tracker.skipped[frame + 1] or not len(tracking):
                break
            frames, limits = np.full(len(tracking), frame), np.full(len(tracking), rollout.residual_limits[frame])
            decision, frames_since = divmod(frame - first, DECISION_FRAMES)
            if not frames_since:
                budget.tick()
                decisions = tracker.decide(self._policy, states, frames, limits)
                actions = decisions_to_actions(decisions + offsets[tracking, decision])
            states, outcomes, *_ = self._sim.advance(states, frames, actions, limits)
            self.simulated_frames += len(tracking)
            latest[tracking] = compute_reward(states, outcomes, rewards, relative=False)
            fell = tracker.has_failed(states, outcomes, frames + 1, limits)
            # Rewards are negative, so a fall also pays for the frames that it misses.
            values[tracking] += latest[tracking] - fell * (rewards.fall_penalty + last - frame) * DECISION_FRAMES
            has_poor_frame = has_poor_frame or bool(is_poor(outcomes, self._ranking).any())
            states, actions, tracking = states[~fell], actions[~fell], tracking[~fell]
        fell = ~np.isin(np.arange(len(offsets)), tracking)
        return Returns(values + self.settings.terminal_weight * latest, fell, has_poor_frame)


@dataclass(frozen=True)
class ActionSampler:
    """A `DecisionOffset` for `Tracker.run`. It improves `offsets` (decisions, 18) in place, `iterations` at a time."""

    search: OffsetSearch
    offsets: np.ndarray
    iterations: int
    budget: TimeBudget

    def __call__(self, rollout: Rollout, frame: int) -> np.ndarray:
        decision, search, budget = frame // DECISION_FRAMES, self.search, self.budget
        if decision % search.settings.replan_interval == 0 and budget.has_time():
            ahead = self.offsets[decision : decision + search.settings.horizon]
            present = search.evaluate(rollout, frame, ahead[None], budget)
            if present.has_poor_frame:
                list(islice(search.improve(rollout, frame, ahead, present.values[0], budget), self.iterations))
        return self.offsets[decision]


def make_offsets(frames: int) -> np.ndarray:
    return np.zeros((math.ceil(frames / DECISION_FRAMES), ACTIONS))
