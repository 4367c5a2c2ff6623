"""Practice runs for PPO. Bodies run in groups that share a start, so that each is judged against its fellows."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from ..control.records import STATE
from ..simulate.course import Course
from ..simulate.crowd import Crowd
from .network import DECISION_FRAMES, Policy, decide, to_actions
from .observation import Observer
from .rewards import FALL_PENALTY, lost, reward

GROUP = 4


class Episode(NamedTuple):
    """From `state` at frame `first` until `last`, with at most `bound` body weights of help."""

    state: np.ndarray
    first: int
    last: int
    bound: float


class Pace(NamedTuple):
    """`clip` is the factor by which an update may make a decision likelier or rarer."""

    learning_rate: float
    clip: float
    epochs: int


class Syllabus(Protocol):
    def draw(self, random: np.random.Generator) -> Episode: ...

    def mark(self, episode: Episode, mean_help: float, falls: int) -> None: ...


class Experience(NamedTuple):
    """Each is (decisions, bodies, ...). `frames` and `errors` (3, 22, 3) are as a decision ended: the joints' offsets
    from the target, and their first and second differences."""

    observations: np.ndarray
    decisions: np.ndarray
    rewards: np.ndarray
    next_observations: np.ndarray
    fell: np.ndarray
    ended: np.ndarray
    help: np.ndarray
    frames: np.ndarray
    errors: np.ndarray


class Runner:
    def __init__(self, course: Course, observe: Observer, syllabus: Syllabus, groups: int, relative: bool, seed: int):
        self._crowd, self._observe, self._syllabus = Crowd(course, groups * GROUP), observe, syllabus
        self._relative, self._random = relative, np.random.default_rng(seed)
        self._states, self._frames = np.zeros((groups, GROUP), STATE), np.zeros(groups, int)
        self._helps, self._falls = np.zeros(groups), np.zeros(groups, int)
        self._episodes = [self._begin(group) for group in range(groups)]

    def run(self, policy: Policy, decisions: int, check: Callable[[], None]) -> Experience:
        steps = []
        for _ in range(decisions):
            check()
            steps.append(self._decide_once(policy))
        return Experience(*map(np.stack, zip(*steps, strict=True)))

    def _begin(self, group: int) -> Episode:
        episode = self._syllabus.draw(self._random)
        self._states[group], self._frames[group] = episode.state, episode.first
        self._helps[group] = self._falls[group] = 0
        return episode

    def _decide_once(self, policy: Policy) -> Experience:
        states, frames = self._states.ravel(), self._frames.repeat(GROUP)
        bounds = np.repeat([episode.bound for episode in self._episodes], GROUP)
        observations = self._observe(states, frames, bounds)
        decisions = decide(policy, observations)
        # Opposite noise for each pair: what any noise costs then cancels, and its direction's worth is left.
        noise = self._random.standard_normal((len(states) // 2, 1, decisions.shape[1]), np.float32)
        decisions += np.exp(policy["log_spread"]) * np.concatenate([noise, -noise], axis=1).reshape(decisions.shape)
        rewards, helps, fell = np.zeros(len(states)), np.zeros(len(states)), np.zeros(len(states), bool)
        for _ in range(DECISION_FRAMES):
            slips = states["slips"]
            states, outcomes, _controls = self._crowd.advance(states, frames, to_actions(decisions), bounds)
            frames = frames + 1
            rewards += reward(states, outcomes, self._relative) / DECISION_FRAMES
            helps += outcomes["help"] / DECISION_FRAMES
            fell |= lost(outcomes, self._relative)
        errors = np.stack([states["offsets"], states["slips"], states["slips"] - slips], axis=1, dtype=np.float32)
        after = self._observe(states, frames, bounds)
        ended = self._regroup(states.reshape(-1, GROUP), helps.reshape(-1, GROUP), fell.reshape(-1, GROUP))
        return Experience(
            observations,
            decisions,
            rewards - FALL_PENALTY * fell,
            after,
            fell,
            ended.repeat(GROUP),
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
            self._syllabus.mark(episode, self._helps[group] / (self._frames[group] - episode.first), self._falls[group])
            self._episodes[group] = self._begin(group)
        return ended
