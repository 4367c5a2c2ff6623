"""Choose where the next episode starts, and the limit on its residual force."""

import numpy as np

from ...restore.tracking.policy.episodes import GROUP_SIZE, EpisodeSpec
from ...restore.tracking.policy.network import DECISION_FRAMES, Policy, decisions_to_actions, run_actor
from ...restore.tracking.policy.observations import Observer
from ...restore.tracking.policy.rewards import REWARD_SETTINGS, has_lost_target
from ...restore.tracking.simulation.batched_sim import BatchedSim
from ...restore.tracking.simulation.rollout import FIRM_RESIDUAL, GENTLE_RESIDUAL
from ...restore.tracking.simulation.targets import TargetTable
from .config import PolicyConfig

_SURVEYED_AT_ONCE = 64


class Curriculum:
    """Even a hard clip is easy in most frames, so each possible start has its own difficulty.

    `firsts` and `lasts` are each episode's rows in the table. `difficulties` is a running mean of the residual force
    that it used, in body weights, plus a charge for falls.
    """

    def __init__(self, targets: TargetTable, config: PolicyConfig) -> None:
        self._targets, self._config = targets, config
        lasts = np.maximum(targets.ends - 6 * DECISION_FRAMES, targets.starts + 1)
        spans = zip(targets.starts, lasts, strict=True)
        self.firsts = np.concatenate([np.arange(start, last, config.start_interval) for start, last in spans])
        self.lasts = np.minimum(self.firsts + config.episode_frames, targets.ends[targets.clips[self.firsts]])
        self.difficulties = np.full(len(self.firsts), config.max_difficulty_bw / 2)

    def survey(self, policy: Policy, observe: Observer) -> None:
        """Estimate the difficulties from one run through every clip. A body that falls restarts on its target."""
        targets, costs = self._targets, np.zeros(len(self._targets.frames))
        sim = BatchedSim(targets, _SURVEYED_AT_ONCE)
        for clips in np.split(np.arange(len(targets.starts)), range(0, len(targets.starts), _SURVEYED_AT_ONCE))[1:]:
            frames = targets.starts[clips]
            states = targets.make_states(frames)
            while (running := frames < targets.ends[targets.clips[frames]]).any():
                states, frames, limits = states[running], frames[running], np.full(running.sum(), FIRM_RESIDUAL)
                actions = decisions_to_actions(run_actor(policy, observe(states, frames, limits)))
                states, outcomes, *_ = sim.advance(states, frames, actions, limits)
                frames, fell = frames + 1, has_lost_target(outcomes, REWARD_SETTINGS, relative=False)
                costs[frames] = outcomes["residual_bw"] + fell * self._config.fall_bw * self._config.episode_frames
                if fell.any():
                    states[fell] = targets.make_states(frames[fell])
        totals = costs.cumsum()
        self.difficulties = (totals[self.lasts] - totals[self.firsts]) / (self.lasts - self.firsts)

    def draw(self, random: np.random.Generator) -> EpisodeSpec:
        """Difficult starts are drawn more often, but not hopeless ones. Easier ones get less help."""
        config = self._config
        ratios = self.difficulties.clip(config.min_difficulty_bw) / config.max_difficulty_bw
        weights = np.minimum(ratios**2, 1 / ratios)
        index = random.choice(len(weights), p=weights / weights.sum())
        need = self.difficulties[index] * random.lognormal(sigma=0.5)
        limit = (
            FIRM_RESIDUAL if need > config.firm_above_bw else GENTLE_RESIDUAL if need > config.min_difficulty_bw else 0
        )
        first = self.firsts[index]
        return EpisodeSpec(self._targets.make_states(np.array([first]))[0], first, self.lasts[index], limit)

    def record_outcome(self, episode: EpisodeSpec, mean_residual: float, falls: int) -> None:
        index, difficulty = np.searchsorted(self.firsts, episode.first), mean_residual
        difficulty += self._config.fall_bw * min(falls / GROUP_SIZE, 2)
        self.difficulties[index] += 0.4 * (difficulty - self.difficulties[index])
