"""Which clip to practise next, and with how much help."""

import numpy as np

from ...restore.tracking.policy.episodes import EpisodeSpec
from ...restore.tracking.policy.network import DECISION_FRAMES
from ...restore.tracking.simulation.rollout import FIRM_RESIDUAL, GENTLE_RESIDUAL
from ...restore.tracking.simulation.targets import TargetTable

BOUNDS = (FIRM_RESIDUAL, GENTLE_RESIDUAL, 0.0)
EPISODE_FRAMES = 60
EASY_HELP = (0.03, 0.006, 0.0)
"""Body weights. A clip that used less than this under a bound, and never fell, is next given the tighter one."""
NEED_RANGE = (0.015, 0.08)
"""Body weights. A clip is drawn as often as it needs help, within this range, or hopeless ones would take over."""


class Curriculum:
    """For each clip, `needs` is the help that it has lately used, and `tightness` its place in `BOUNDS`."""

    def __init__(self, course: TargetTable) -> None:
        self._course = course
        self.needs, self.tightness = np.full(len(course.starts), 0.04), np.zeros(len(course.starts), int)

    def draw(self, random: np.random.Generator) -> EpisodeSpec:
        chances = self.needs.clip(*NEED_RANGE)
        clip = random.choice(len(chances), p=chances / chances.sum())
        start, end = self._course.starts[clip], self._course.ends[clip]
        first = max(random.integers(start - EPISODE_FRAMES // 3, end - 6 * DECISION_FRAMES), start)
        residual_limit = BOUNDS[min(random.integers(self.tightness[clip] + 2), self.tightness[clip])]
        return EpisodeSpec(
            self._course.make_states(np.array([first]))[0], first, min(first + EPISODE_FRAMES, end), residual_limit
        )

    def record_outcome(self, episode: EpisodeSpec, mean_residual: float, falls: int) -> None:
        clip, level = self._course.clips[episode.first], BOUNDS.index(episode.residual_limit)
        self.needs[clip] += 0.3 * (mean_residual + 0.02 * min(falls, 2) - self.needs[clip])
        if level == self.tightness[clip]:
            self.tightness[clip] = max(level - 1, 0) if falls else level + (mean_residual < EASY_HELP[level])
