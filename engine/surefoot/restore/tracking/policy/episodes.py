"""Practice runs for PPO. Bodies run in groups that share a start, so that each is judged against its fellows."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from ..controller.layout import SIM_STATE
from ..simulation.batched_sim import BatchedSim
from ..simulation.targets import TargetTable
from .network import DECISION_FRAMES, Policy, decisions_to_actions, run_actor
from .observations import Observer
from .rewards import FALL_PENALTY, compute_reward, has_lost_target

GROUP_SIZE = 4


class EpisodeSpec(NamedTuple):
    """From `state` at frame `first` until `last`, with at most `residual_limit` body weights of help."""

    state: np.ndarray
    first: int
    last: int
    residual_limit: float


class PPOSettings(NamedTuple):
    """`clip` is the factor by which an update may make a decision likelier or rarer."""

    learning_rate: float
    clip: float
    epochs: int


class EpisodeSampler(Protocol):
    def draw(self, random: np.random.Generator) -> EpisodeSpec: ...

    def record_outcome(self, episode: EpisodeSpec, mean_residual: float, falls: int) -> None: ...


class Experience(NamedTuple):
    """Each is (decisions, bodies, ...). `frames` and `errors` (3, 22, 3) are as a decision ended: the joints' offsets
    from the target, and their first and second differences."""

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
    def __init__(
        self, course: TargetTable, observe: Observer, syllabus: EpisodeSampler, groups: int, relative: bool, seed: int
    ):
        self._crowd, self._observe, self._syllabus = BatchedSim(course, groups * GROUP_SIZE), observe, syllabus
        self._relative, self._random = relative, np.random.default_rng(seed)
        self._states, self._frames = np.zeros((groups, GROUP_SIZE), SIM_STATE), np.zeros(groups, int)
        self._helps, self._falls = np.zeros(groups), np.zeros(groups, int)
        self._episodes = [self._begin(group) for group in range(groups)]

    def run(self, policy: Policy, decisions: int, check: Callable[[], None]) -> Experience:
        steps = []
        for _ in range(decisions):
            check()
            steps.append(self._decide_once(policy))
        return Experience(*map(np.stack, zip(*steps, strict=True)))

    def _begin(self, group: int) -> EpisodeSpec:
        episode = self._syllabus.draw(self._random)
        self._states[group], self._frames[group] = episode.state, episode.first
        self._helps[group] = self._falls[group] = 0
        return episode

    def _decide_once(self, policy: Policy) -> Experience:
        states, frames = self._states.ravel(), self._frames.repeat(GROUP_SIZE)
        bounds = np.repeat([episode.residual_limit for episode in self._episodes], GROUP_SIZE)
        observations = self._observe(states, frames, bounds)
        decisions = run_actor(policy, observations)
        # Opposite noise for each pair: what any noise costs then cancels, and its direction's worth is left.
        noise = self._random.standard_normal((len(states) // 2, 1, decisions.shape[1]), np.float32)
        decisions += np.exp(policy["log_spread"]) * np.concatenate([noise, -noise], axis=1).reshape(decisions.shape)
        rewards, helps, fell = np.zeros(len(states)), np.zeros(len(states)), np.zeros(len(states), bool)
        for _ in range(DECISION_FRAMES):
            slips = states["slips"]
            states, outcomes, _controls = self._crowd.advance(states, frames, decisions_to_actions(decisions), bounds)
            frames = frames + 1
            rewards += compute_reward(states, outcomes, self._relative) / DECISION_FRAMES
            helps += outcomes["help"] / DECISION_FRAMES
            fell |= has_lost_target(outcomes, self._relative)
        errors = np.stack([states["offsets"], states["slips"], states["slips"] - slips], axis=1, dtype=np.float32)
        after = self._observe(states, frames, bounds)
        ended = self._regroup(
            states.reshape(-1, GROUP_SIZE), helps.reshape(-1, GROUP_SIZE), fell.reshape(-1, GROUP_SIZE)
        )
        return Experience(
            observations,
            decisions,
            rewards - FALL_PENALTY * fell,
            after,
            fell,
            ended.repeat(GROUP_SIZE),
            helps,
            frames,
            errors,
        )

    def _regroup(self, states: np.ndarray, helps: np.ndarray, fell: np.ndarray) -> np.ndarray:
        """A fallen body goes on as a copy of a fellow. Returns the groups that start again."""
        self._states[:] = np.where(fell, states[np.arange(len(fell)), fell.argmin(1), None], states)
        self._frames += DECISION_FRAMES
        self._helps += helps.mean(1) * DECISION_FRAMES
        self._falls += fell.sum(1)
        ended = fell.all(1) | (self._frames + DECISION_FRAMES > [episode.last for episode in self._episodes])
        for group in map(int, np.flatnonzero(ended)):
            episode = self._episodes[group]
            self._syllabus.record_outcome(
                episode, self._helps[group] / (self._frames[group] - episode.first), self._falls[group]
            )
            self._episodes[group] = self._begin(group)
        return ended
