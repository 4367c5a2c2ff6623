"""PPO on the one clip, from the states that its best run so far passed through."""

from importlib import import_module

import numpy as np

from ..cancellable import run_cancellable
from ..policy.episodes import GROUP_SIZE, EpisodeRunner, EpisodeSpec, PPOSettings
from ..policy.network import DECISION_FRAMES, Policy
from ..result import TrackingResult
from .ranking import find_frames_to_improve
from .time_budget import TimeBudget

PACE = PPOSettings(learning_rate=1.5e-3, clip=2.0, epochs=2)
"""Far bolder than in pretraining, at whose pace nothing changes in a few dozen updates. Only this clip matters."""
GROUPS, DECISIONS = 6, 10
UPDATE_FRAMES = GROUPS * GROUP_SIZE * DECISIONS * DECISION_FRAMES
EPISODE_FRAMES = 30


class _NeedySpans:
    def __init__(self, rehearsal: TrackingResult) -> None:
        self._take = rehearsal.take
        needy = np.flatnonzero(find_frames_to_improve(self._take, rehearsal.tracker.skipped))
        latest = max(len(self._take.states) - 1 - 2 * DECISION_FRAMES, 0)
        self._starts = np.minimum(needy, latest) // DECISION_FRAMES * DECISION_FRAMES

    def draw(self, random: np.random.Generator) -> EpisodeSpec:
        first, take = random.choice(self._starts), self._take
        return EpisodeSpec(
            take.states[first], first, min(first + EPISODE_FRAMES, len(take.states) - 1), take.bounds[first]
        )

    def record_outcome(self, episode: EpisodeSpec, mean_residual: float, falls: int) -> None:
        """The spans stay as they are until the whole clip has been run again."""


class FineTuner:
    def __init__(self, policy: Policy, clock: TimeBudget, random: np.random.Generator) -> None:
        ppo = run_cancellable(lambda: import_module("..policy.ppo", __package__), clock.tick)  # torch is slow to load
        self._learner = run_cancellable(lambda: ppo.Learner(policy, PACE), clock.tick)
        self._clock, self._random = clock, random

    def practised(self, rehearsal: TrackingResult, frames: int) -> Policy:
        """The policy after so many more simulated frames, or when the time is up."""
        tracker, seed = rehearsal.tracker, int(self._random.integers(2**31))
        runner = EpisodeRunner(
            tracker.course, tracker.observe, _NeedySpans(rehearsal), GROUPS, relative=True, seed=seed
        )
        for _ in range(-(-frames // UPDATE_FRAMES)):
            if not self._clock.running():
                break
            self._learner.learn(runner.run(self._learner.policy, DECISIONS, self._clock.tick), self._random)
        return self._learner.policy
