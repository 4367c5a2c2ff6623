"""Each way to improve a run, in turn. Whatever they find, only a better run is kept."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from ....core.motion.motion import Motion
from ..cancellable import run_cancellable
from ..controller.layout import ACTIONS
from ..policy.network import DECISION_FRAMES, Policy
from ..result import TrackingResult
from ..tracker import Tracker
from .fine_tuning import FineTuner
from .ranking import Rank, find_frames_to_improve, is_feasible, is_good_enough, rank_result
from .sampling import ActionSampler
from .time_budget import TimeBudget

AdaptationMethod = Literal["refine", "practise", "sample"]
ROUNDS: dict[AdaptationMethod, int] = {"refine": 3, "practise": 4, "sample": 3}
Refine = Callable[[Motion, Callable[[float], None]], Motion]
"""The nearest motion to a simulated one that needs no help, by the optimiser."""

CYCLES = 3
"""A clip that gained goes round again. One that still fails does so from the target that its best run refines to."""
PRACTICE_RUNS = 60
"""Times that each needy frame is practised in a round."""
AMPLE_HELP = 1.0
"""Body weights. To refine a target that no bounded helper can follow, it is first followed with this much."""
UNAIDED_REACH = 0.01
"""Body weights. A clip that needs less help than this on average is also tried with none."""


class Candidate(NamedTuple):
    """`nudges` (decisions, actions) were added to the policy's decisions."""

    rehearsal: TrackingResult
    policy: Policy
    nudges: np.ndarray


class Adaptation:
    def __init__(self, first: TrackingResult, policy: Policy, refine: Refine, clock: TimeBudget) -> None:
        self._first = Candidate(first, policy, np.zeros((-(-len(first.take.states) // DECISION_FRAMES), ACTIONS)))
        self._refine, self._clock, self._skipped = refine, clock, first.tracker.skipped
        self._target = first.tracker.target
        self._random = np.random.default_rng(0)
        self._practice: FineTuner | None = None

    def run(self, ways: Collection[AdaptationMethod] = ROUNDS) -> TrackingResult:
        best = self._improved(self._first, ways)
        take = best.rehearsal.take
        if take.succeeded and 0 < take.residual_bw.mean() < UNAIDED_REACH and self._clock.running():
            unaided = self._tried(best.rehearsal.tracker, best.policy, 0.0)
            best = max(best, self._improved(unaided, ways), key=self._rank)
        return replace(best.rehearsal, adaptation_seconds=self._clock.spent)

    def _rank(self, trial: Candidate) -> Rank:
        self._clock.tick()
        return rank_result(trial.rehearsal, self._target)

    def _improved(self, best: Candidate, ways: Collection[AdaptationMethod]) -> Candidate:
        steps = {"refine": self._refined, "practise": self._practised, "sample": self._sampled}
        current = best
        for cycle in range(1, CYCLES + 1):
            self._practice, before = None, best
            for way in ways:
                for effort in range(1, ROUNDS[way] + 1):
                    if is_good_enough(best.rehearsal, self._target) or not self._clock.running():
                        return best
                    trial = steps[way](current, effort * cycle)
                    if way == "refine" and self._rank(trial) <= self._rank(current):
                        break  # it would only find the same again
                    current = max(current, trial, key=self._rank)
                    best = max(best, current, key=self._rank)
            failing = not is_feasible(best.rehearsal.take, self._skipped)
            if (best is before and not failing) or not self._clock.running():
                break
            current = self._refined(best, 1) if failing and "refine" in ways else best
        return best

    def _tried(self, tracker: Tracker, policy: Policy, bounds: np.ndarray | float) -> Candidate:
        return Candidate(
            TrackingResult(tracker, tracker.run(policy, self._clock.tick, bounds)), policy, self._first.nudges
        )

    def _refined(self, trial: Candidate, effort: int) -> Candidate:
        source, take = trial.rehearsal, trial.rehearsal.take
        if not (take.simulated | self._skipped).all():
            source = self._tried(source.tracker, trial.policy, np.where(take.bounds > 0, AMPLE_HELP, 0.02)).rehearsal
        setting = replace(source.tracker.setting, target=self._refine(source.motion, self._clock.tick))
        return self._tried(run_cancellable(lambda: Tracker(setting), self._clock.tick), trial.policy, take.bounds)

    def _practised(self, trial: Candidate, effort: int) -> Candidate:
        tracker, take = trial.rehearsal.tracker, trial.rehearsal.take
        if not (needy := int(find_frames_to_improve(take, self._skipped).sum())):
            return trial
        self._practice = self._practice or FineTuner(trial.policy, self._clock, self._random)
        return self._tried(tracker, self._practice.practised(trial.rehearsal, PRACTICE_RUNS * needy), take.bounds)

    def _sampled(self, trial: Candidate, effort: int) -> Candidate:
        tracker, nudges = trial.rehearsal.tracker, trial.nudges.copy()
        sampler = ActionSampler(tracker, trial.policy, nudges, effort, self._clock, self._random)
        take = tracker.run(trial.policy, self._clock.tick, trial.rehearsal.take.bounds, sampler)
        return Candidate(TrackingResult(tracker, take), trial.policy, nudges)
