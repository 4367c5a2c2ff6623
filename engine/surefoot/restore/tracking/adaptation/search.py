"""The adaptation loop. It tries each method in turn, and keeps a result only if it ranks higher."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, NamedTuple, get_args

import numpy as np

from ....core.motion.motion import Motion
from ...cancellable import run_cancellable
from ...extras import has_extra
from ...trajopt.schedules import build_schedule
from ...trajopt.settings import Tolerances
from ..policy.network import Policy
from ..result import TrackingResult
from ..tracker import Tracker
from .fine_tuning import FineTuner, FineTuningSettings
from .ranking import Rank, RankingSettings, find_frames_to_improve, is_feasible, is_good_enough, rank_result
from .sampling import ActionSampler, OffsetSearch, SamplingSettings, make_offsets
from .time_budget import TimeBudget

AdaptationMethod = Literal["refine", "sample", "fine_tune"]
METHODS: tuple[AdaptationMethod, ...] = get_args(AdaptationMethod)

Refine = Callable[[Motion, Callable[[float], None]], Motion]
"""Given a simulated motion and a progress callback, returns the nearest motion that needs no residual wrench."""

_REFINED = Tolerances(turn=0.04, position=0.013, travel=0.25, place=0.15, height=0.03, force=0.005)
_REFINE_SCHEDULE = build_schedule(_REFINED, loose_steps=2, steps=4)


@dataclass(frozen=True)
class AdaptationSettings:
    budget_lengths: float = 20.0
    """The time that best quality may take unless the user gives a budget, in lengths of the clip."""
    polishing_lengths: float = 1.5
    """The same once the clip succeeds."""
    reserve_runs: float = 10.0
    """The time of so many plain runs is kept back, to finish the run that is under way and the rest of the restore."""
    refine_schedule: tuple[Tolerances, ...] = _REFINE_SCHEDULE
    """The optimiser's steps from a simulated motion, which keeps the torque limits, to one that needs no residual."""
    refine_rounds: int = 3
    fine_tune_rounds: int = 4
    sample_rounds: int = 3
    cycles: int = 3
    """A clip that has improved, or still fails, goes through all the methods again, up to so many times in all."""
    ample_residual: float = 1.0
    """Body weights. A target that the firm limit cannot track is tracked with this, to have a motion to refine."""
    slight_residual: float = 0.02
    """Body weights: the same for frames whose limit was 0."""
    try_unaided_below: float = 0.01
    """Body weights. A clip whose mean residual is below this is also tried with none at all."""
    unaided_factor: float = 4.0
    """On `polishing_lengths`, for such a clip."""
    ranking: RankingSettings = field(default_factory=RankingSettings)
    fine_tuning: FineTuningSettings = field(default_factory=FineTuningSettings)
    sampling: SamplingSettings = field(default_factory=SamplingSettings)


ADAPTATION_SETTINGS = AdaptationSettings()


class Candidate(NamedTuple):
    """A result, the policy that made it, and the `offsets` (decisions, 18) that were added to its decisions."""

    result: TrackingResult
    policy: Policy
    offsets: np.ndarray


def adapt(
    first: TrackingResult,
    policy: Policy,
    refine: Refine,
    budget: TimeBudget,
    methods: Collection[AdaptationMethod] = METHODS,
    settings: AdaptationSettings = ADAPTATION_SETTINGS,
    polishing_seconds: float = math.inf,
) -> TrackingResult:
    """The best result that `methods` find within the budget. It is never worse than `first`, which `policy` made.

    Once a result is feasible, the budget is cut to `polishing_seconds`.
    """
    methods = [method for method in methods if method != "fine_tune" or has_extra("ppo")]
    search = _Search(
        first.tracker.target, refine, budget, polishing_seconds, methods, settings, np.random.default_rng(0)
    )
    best = search.improve(_make_candidate(first, policy))
    rollout = best.result.rollout
    if rollout.succeeded and 0 < rollout.residual_bw.mean() < settings.try_unaided_below and budget.has_time():
        unaided = search.track(best.result.tracker, best.policy, 0.0)
        best = max(best, search.improve(unaided), key=search.rank)
    return replace(best.result, adaptation_seconds=budget.spent)


def _make_candidate(result: TrackingResult, policy: Policy) -> Candidate:
    return Candidate(result, policy, make_offsets(len(result.rollout.states)))


@dataclass(frozen=True)
class _Search:
    """What all steps of one adaptation share."""

    first_target: Motion
    refine: Refine
    budget: TimeBudget
    polishing_seconds: float
    methods: Collection[AdaptationMethod]
    settings: AdaptationSettings
    random: np.random.Generator

    def rank(self, candidate: Candidate) -> Rank:
        self.budget.tick()
        return rank_result(candidate.result, self.first_target, self.settings.ranking)

    def track(self, tracker: Tracker, policy: Policy, residual_limits: np.ndarray | float) -> Candidate:
        return _make_candidate(TrackingResult(tracker, tracker.run(policy, self.budget.tick, residual_limits)), policy)

    def improve(self, best: Candidate) -> Candidate:
        """The methods work on `current`. After a cycle that still fails, that restarts from a newly refined target."""
        current, ranking = best, self.settings.ranking
        for cycle in range(1, self.settings.cycles + 1):
            before = best
            for method in self.methods:
                for attempt in self._list_rounds(method, current.policy, cycle):
                    self._shorten_budget(best.result)
                    if is_good_enough(best.result, self.first_target, ranking) or not self.budget.has_time():
                        return best
                    candidate = attempt(current)
                    if method == "refine" and self.rank(candidate) <= self.rank(current):
                        break  # refining is deterministic, so another round would find the same
                    current = max(current, candidate, key=self.rank)
                    best = max(best, current, key=self.rank)
            fails = not is_feasible(best.result, ranking)
            if (best is before and not fails) or not self.budget.has_time():
                break
            current = self._refine_target(best) if fails and "refine" in self.methods else best
        return best

    def _shorten_budget(self, best: TrackingResult) -> None:
        if is_feasible(best, self.settings.ranking):
            is_nearly_unaided = best.rollout.residual_bw.mean() < self.settings.try_unaided_below
            self.budget.shorten(self.polishing_seconds * (self.settings.unaided_factor if is_nearly_unaided else 1))

    def _list_rounds(
        self, method: AdaptationMethod, policy: Policy, cycle: int
    ) -> list[Callable[[Candidate], Candidate]]:
        """Each round makes a new candidate from the current one. Sampling tries harder in each round and cycle."""
        settings = self.settings
        if method == "refine":
            return [self._refine_target] * settings.refine_rounds
        if method == "fine_tune":
            tuner = FineTuner(policy, self.budget, self.random, settings.fine_tuning)
            return [partial(self._fine_tune, tuner)] * settings.fine_tune_rounds
        return [partial(self._sample, cycle * (index + 1)) for index in range(settings.sample_rounds)]

    def _refine_target(self, candidate: Candidate) -> Candidate:
        """Optimise the residual wrench out of the simulated motion, and track that in place of the target."""
        source, tracker, limits = candidate.result, candidate.result.tracker, candidate.result.rollout.residual_limits
        if not (source.rollout.simulated | tracker.skipped).all():
            raised = np.where(limits > 0, self.settings.ample_residual, self.settings.slight_residual)
            source = self.track(tracker, candidate.policy, raised).result
        task = replace(tracker.task, target=self.refine(source.motion, self.budget.tick))
        refined = run_cancellable(lambda: Tracker(task, tracker.settings), self.budget.tick)
        return self.track(refined, candidate.policy, limits)

    def _fine_tune(self, tuner: FineTuner, candidate: Candidate) -> Candidate:
        tracker, rollout = candidate.result.tracker, candidate.result.rollout
        marked = find_frames_to_improve(rollout, tracker.skipped, self.settings.ranking)
        if not marked.any():
            return candidate
        return self.track(tracker, tuner.train(candidate.result, marked), rollout.residual_limits)

    def _sample(self, iterations: int, candidate: Candidate) -> Candidate:
        tracker, policy, offsets = candidate.result.tracker, candidate.policy, candidate.offsets.copy()
        search = OffsetSearch(tracker, policy, self.random, self.settings.sampling, self.settings.ranking)
        sampler = ActionSampler(search, offsets, iterations, self.budget)
        rollout = tracker.run(policy, self.budget.tick, candidate.result.rollout.residual_limits, sampler)
        return Candidate(TrackingResult(tracker, rollout), policy, offsets)
