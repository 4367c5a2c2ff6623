"""Adaptation that starts by itself, on just the spans that fail.

Its budget is counted in simulated frames, so that a result does not depend on the machine's speed.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from ....core.progress import never_enough
from ..controller.layout import ACTION_RESIDUAL
from ..policy.network import DECISION_FRAMES, Policy
from ..simulation.rollout import Rollout
from ..tracker import Tracker
from .ranking import RANKING_SETTINGS, find_frames_to_improve
from .sampling import OffsetSearch, SamplingSettings, make_offsets
from .time_budget import TimeBudget

_SAMPLING = SamplingSettings(sample_pairs=4, elites=2, min_spread=0.4, max_spread=1.0, steady_share=0.7)


@dataclass(frozen=True)
class RescueSettings:
    sampling: SamplingSettings = _SAMPLING
    iterations: int = 4
    """The most for one failure."""
    horizon_frames: int = 36
    generosity: float = 0.7
    """The offset to the decision on the residual, from which each search starts."""
    budget_frames: int = 1500
    budget_lengths: float = 0.5
    """In all, the search simulates `budget_frames` and so many times the clip's frames."""
    thrift: tuple[float, ...] = (0.6, 1.2)
    """A clip that needed too much help is run again with each of these taken off the decision on the residual."""


RESCUE_SETTINGS = RescueSettings()


def run_with_rescue(
    tracker: Tracker, policy: Policy, report: Callable[[float], None], settings: RescueSettings = RESCUE_SETTINGS
) -> Rollout:
    """One run in which falls are searched a way round. If it needed too much help, the same with dearer help."""
    rescuer = _Rescuer(tracker, policy, report, settings)
    first = rescuer.run()
    if first.succeeded or not first.simulated.all():
        return first
    poor = find_frames_to_improve(first, tracker.skipped, RANKING_SETTINGS)[::DECISION_FRAMES]
    found = rescuer.offsets.copy()
    for thrift in settings.thrift:
        rescuer.offsets = found.copy()
        rescuer.offsets[poor, ACTION_RESIDUAL] -= thrift
        if (rollout := rescuer.run()).succeeded:
            return rollout
    return first


class _Rescuer:
    def __init__(
        self, tracker: Tracker, policy: Policy, report: Callable[[float], None], settings: RescueSettings
    ) -> None:
        self._tracker, self._policy, self._report, self._settings = tracker, policy, report, settings
        self.offsets, self._furthest = make_offsets(len(tracker.target)), 0.0

    def run(self) -> Rollout:
        return self._tracker.run(self._policy, self._report_furthest, offset=self._read_offset, rescue=self._rescue)

    @cached_property
    def _search(self) -> OffsetSearch:
        random = np.random.default_rng(0)
        return OffsetSearch(self._tracker, self._policy, random, self._settings.sampling, RANKING_SETTINGS)

    @cached_property
    def _budget(self) -> TimeBudget:
        frames = self._settings.budget_frames + self._settings.budget_lengths * len(self._tracker.target)
        return TimeBudget(
            frames, lambda spent: self._report_furthest(0), never_enough, lambda: self._search.simulated_frames
        )

    def _report_furthest(self, done: float) -> None:
        self._furthest = max(self._furthest, done)
        self._report(self._furthest)

    def _read_offset(self, rollout: Rollout, frame: int) -> np.ndarray:
        return self.offsets[frame // DECISION_FRAMES]

    def _rescue(self, rollout: Rollout, frames: slice) -> bool:
        decision, settings = math.ceil(frames.start / DECISION_FRAMES), self._settings
        first = decision * DECISION_FRAMES
        if first >= frames.stop - self._tracker.settings.retry_frames:  # no decision came before the failure
            return False
        offsets = self.offsets[decision : decision + settings.horizon_frames // DECISION_FRAMES]
        offsets[:, ACTION_RESIDUAL] = settings.generosity
        return any(islice(self._search.improve(rollout, first, offsets, -np.inf, self._budget), settings.iterations))
