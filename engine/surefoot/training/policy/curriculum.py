"""Choose the next clip to practise, and the limit on its residual force."""

import numpy as np

from ...restore.tracking.policy.episodes import EpisodeSpec
from ...restore.tracking.policy.network import DECISION_FRAMES
from ...restore.tracking.simulation.rollout import FIRM_RESIDUAL, GENTLE_RESIDUAL
from ...restore.tracking.simulation.targets import TargetTable
from .config import PolicyConfig

RESIDUAL_LIMITS = (FIRM_RESIDUAL, GENTLE_RESIDUAL, 0.0)
"""Body weights, at each level of the curriculum."""


class Curriculum:
    """Holds two numbers for each clip.

    `difficulties` is a running mean of the residual force that the clip used, in body weights, plus a charge for falls.
    `levels` is its index in `RESIDUAL_LIMITS`.
    """

    def __init__(self, targets: TargetTable, config: PolicyConfig) -> None:
        self._targets, self._config = targets, config
        self.difficulties, self.levels = np.full(len(targets.starts), 0.04), np.zeros(len(targets.starts), int)

    def draw(self, random: np.random.Generator) -> EpisodeSpec:
        """Difficult clips are drawn more often. Some episodes repeat an easier level, so that it is not forgotten."""
        targets, config = self._targets, self._config
        weights = self.difficulties.clip(config.min_difficulty_bw, config.max_difficulty_bw)
        clip = random.choice(len(weights), p=weights / weights.sum())
        start, end = targets.starts[clip], targets.ends[clip]
        first = max(random.integers(start - config.episode_frames // 3, end - 6 * DECISION_FRAMES), start)
        limit = RESIDUAL_LIMITS[min(random.integers(self.levels[clip] + 2), self.levels[clip])]
        return EpisodeSpec(
            targets.make_states(np.array([first]))[0], first, min(first + config.episode_frames, end), limit
        )

    def record_outcome(self, episode: EpisodeSpec, mean_residual: float, falls: int) -> None:
        """At its own level, a clip moves down after a fall, and up after an episode with little residual force."""
        clip, level = self._targets.clips[episode.first], RESIDUAL_LIMITS.index(episode.residual_limit)
        self.difficulties[clip] += 0.3 * (mean_residual + 0.02 * min(falls, 2) - self.difficulties[clip])
        if level == self.levels[clip]:
            passed = mean_residual < (self._config.firm_pass_bw, self._config.gentle_pass_bw, 0.0)[level]
            self.levels[clip] = max(level - 1, 0) if falls else level + passed
