"""The simulator's part of a restore, at either quality."""

import time
from collections.abc import Collection
from functools import partial

from ...core.options import Options
from ...core.progress import Enough, Progress, bind_stage, never_enough, no_progress, scale_progress
from ..trajectory import Trajectory
from ..trajopt.problem import Tolerances
from ..trajopt.schedules import build_schedule
from .adaptation.search import ROUNDS, Adaptation, AdaptationMethod
from .adaptation.time_budget import TimeBudget
from .cancellable import run_cancellable
from .policy.network import Policy, load_policy
from .result import TrackingResult
from .simulation.targets import TrackingTask
from .tracker import Tracker, compile_controller

BUDGET_LENGTHS = 20
"""The time that best quality may take by default, in lengths of the clip."""
RESERVE_RUNS = 10
"""The rest of a restore, and the end of a trial that is under way, take about as long as so many plain runs."""
_REFINED = Tolerances(turn=0.04, position=0.013, travel=0.25, place=0.15, height=0.03, force=0.005)
REFINE = build_schedule(_REFINED, loose_steps=2, steps=4)
"""From a simulated motion, which keeps the motors' limits, to one that also needs no help."""


def make_task(prepared: Trajectory) -> TrackingTask:
    return TrackingTask(prepared.target, prepared.plan.held_up | prepared.unsimulable, prepared.levels, prepared.blocks)


def track(
    prepared: Trajectory, options: Options, progress: Progress = no_progress, enough: Enough = never_enough
) -> TrackingResult:
    policy, fast = load_policy(options.policy), options.quality == "fast"
    run_cancellable(compile_controller, lambda: progress("Getting the simulator ready", 0.0))
    started = time.monotonic()
    first = track_once(prepared, policy, scale_progress(progress, 0.0, 1.0 if fast else 0.02))
    if fast:
        return first
    budget = options.budget_seconds
    if budget is None:
        budget = BUDGET_LENGTHS * prepared.standard.original.seconds
    seconds = budget - min(RESERVE_RUNS * (time.monotonic() - started), budget / 2)
    return adapt_tracking(
        prepared, first, policy, TimeBudget(seconds, bind_stage(progress, "Adapting", 0.02, 1.0), enough)
    )


def track_once(prepared: Trajectory, policy: Policy | None, progress: Progress) -> TrackingResult:
    tracker = run_cancellable(lambda: Tracker(make_task(prepared)), lambda: progress("Simulating", 0.0))
    return TrackingResult(tracker, tracker.run(policy, bind_stage(progress, "Simulating", 0.0, 1.0)))


def adapt_tracking(
    prepared: Trajectory,
    first: TrackingResult,
    policy: Policy,
    clock: TimeBudget,
    ways: Collection[AdaptationMethod] = ROUNDS,
) -> TrackingResult:
    return Adaptation(first, policy, partial(prepared.settled, schedule=REFINE), clock).run(ways)
