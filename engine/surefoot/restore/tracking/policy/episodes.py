"""Collecting experience for PPO. Bodies run in groups that share a start, so that each has a baseline: its group."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..controller.layout import SIM_STATE
from ..simulation.batched_sim import BatchedSim
from ..simulation.targets import TargetTable
from .network import DECISION_FRAMES, Policy, decisions_to_actions, run_actor
from .observations import Observer
from .rewards import REWARD_SETTINGS, RewardSettings, compute_reward, has_lost_target

GROUP_SIZE = 4
"""Two antithetic pairs."""


@dataclass(frozen=True)
class PPOSettings:
    """It is defined here, and not in `ppo.py`, so that choosing the settings does not import torch."""

    learning_rate: float
    clip: float
    """The factor by which an update may make a decision more or less likely."""
    epochs: int
    minibatches: int = 4
    discount: float = 0.9
    """For each decision."""
    gae_lambda: float = 0.8
    max_advantage: float = 4.0
    """Normalised advantages are clipped to this."""
    action_penalty: float = 2e-3
    """On the squared decision. Where an action makes no difference, it draws the policy back to doing nothing."""
    max_gradient_norm: float = 2.0


class EpisodeSpec(NamedTuple):
    """Start in `state` at the table's row `first`, and run until `last`. `residual_limit` is in body weights."""

    state: np.ndarray
    first: int
    last: int
    residual_limit: float


class EpisodeSampler(Protocol):
    """Chooses the episodes, and is told how each went."""

    def draw(self, random: np.random.Generator) -> EpisodeSpec: ...

    def record_outcome(self, episode: EpisodeSpec, mean_residual: float, falls: int) -> None: ...


class Experience(NamedTuple):
    """Each array is (decisions, bodies, ...).

    fell: the body lost the target. ended: its group's episode is over.
    frames: the table's row at the end of the decision.
    errors: (3, 22, 3) the joints' errors at that row, and their first and second differences.
    """

    observations: np.ndarray
    decisions: np.ndarray
    rewards: np.ndarray
    next_observations: np.ndarray
    fell: np.ndarray
    ended: np.ndarray
    residual_bw: np.ndarray
    frames: np.ndarray
    errors: np.ndarray


class EpisodeRunner:
    """Runs `groups` groups of bodies through episodes from `sampler`. For `relative`, see `rewards.py`."""

    def __init__(
        self,
        table: TargetTable,
        observe: Observer,
        sampler: EpisodeSampler,
        groups: int,
        relative: bool,
        seed: int,
        rewards: RewardSettings = REWARD_SETTINGS,
    ) -> None:
        self._sim, self._observe, self._sampler = BatchedSim(table, groups * GROUP_SIZE), observe, sampler
        self._relative, self._rewards, self._random = relative, rewards, np.random.default_rng(seed)
        self._states, self._frames = np.zeros((groups, GROUP_SIZE), SIM_STATE), np.zeros(groups, int)
        self._residual_sums, self._falls = np.zeros(groups), np.zeros(groups, int)
        self._episodes = [self._begin_episode(group) for group in range(groups)]

    def run(self, policy: Policy, decisions: int, check: Callable[[], None]) -> Experience:
        """Continue the episodes for so many decisions. `check` is called before each, and may raise to cancel."""
        steps = []
        for _ in range(decisions):
            check()
            steps.append(self._run_one_decision(policy))
        return Experience(*map(np.stack, zip(*steps, strict=True)))

    def _begin_episode(self, group: int) -> EpisodeSpec:
        episode = self._sampler.draw(self._random)
        self._states[group], self._frames[group] = episode.state, episode.first
        self._residual_sums[group] = self._falls[group] = 0
        return episode

    def _run_one_decision(self, policy: Policy) -> Experience:
        states, frames = self._states.ravel(), self._frames.repeat(GROUP_SIZE)
        limits = np.repeat([episode.residual_limit for episode in self._episodes], GROUP_SIZE)
        observations = self._observe(states, frames, limits)
        decisions = run_actor(policy, observations)
        # Antithetic noise: what noise costs in any direction cancels within a pair, and the gradient is left.
        noise = self._random.standard_normal((len(states) // 2, 1, decisions.shape[1]), np.float32)
        decisions += np.exp(policy["log_spread"]) * np.concatenate([noise, -noise], axis=1).reshape(decisions.shape)
        rewards, residuals, fell = np.zeros(len(states)), np.zeros(len(states)), np.zeros(len(states), bool)
        for _ in range(DECISION_FRAMES):
            earlier_changes = states["joint_error_changes"]
            states, outcomes, *_steps = self._sim.advance(states, frames, decisions_to_actions(decisions), limits)
            frames = frames + 1
            rewards += compute_reward(states, outcomes, self._rewards, self._relative) / DECISION_FRAMES
            residuals += outcomes["residual_bw"] / DECISION_FRAMES
            fell |= has_lost_target(outcomes, self._rewards, self._relative)
        changes = states["joint_error_changes"]
        errors = np.stack([states["joint_errors"], changes, changes - earlier_changes], axis=1, dtype=np.float32)
        next_observations = self._observe(states, frames, limits)
        ended = self._update_groups(*(each.reshape(-1, GROUP_SIZE) for each in (states, residuals, fell)))
        return Experience(
            observations,
            decisions,
            rewards - self._rewards.fall_penalty * fell,
            next_observations,
            fell,
            ended.repeat(GROUP_SIZE),
            residuals,
            frames,
            errors,
        )

    def _update_groups(self, states: np.ndarray, residuals: np.ndarray, fell: np.ndarray) -> np.ndarray:
        """A body that fell continues as a copy of another in its group. Returns the groups that start a new episode."""
        self._states[:] = np.where(fell, states[np.arange(len(fell)), fell.argmin(1), None], states)
        self._frames += DECISION_FRAMES
        self._residual_sums += residuals.mean(1) * DECISION_FRAMES
        self._falls += fell.sum(1)
        ended = fell.all(1) | (self._frames + DECISION_FRAMES > [episode.last for episode in self._episodes])
        for group in map(int, np.flatnonzero(ended)):
            episode = self._episodes[group]
            mean_residual = self._residual_sums[group] / (self._frames[group] - episode.first)
            self._sampler.record_outcome(episode, mean_residual, self._falls[group])
            self._episodes[group] = self._begin_episode(group)
        return ended
