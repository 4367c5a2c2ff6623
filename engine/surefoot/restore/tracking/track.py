"""The tracking stage of a restore."""

import math
import time
from collections.abc import Collection
from functools import partial

from ...core.options import Options
from ...core.progress import Enough, Progress, bind_stage, never_enough, no_progress, scale_progress
from ..cancellable import run_cancellable
from ..trajectory import Trajectory, settle_contacts
from .adaptation.rescue import run_with_rescue
from .adaptation.search import ADAPTATION_SETTINGS, METHODS, AdaptationMethod, AdaptationSettings, adapt
from .adaptation.time_budget import TimeBudget
from .policy.network import Policy, load_policy
from .result import TrackingResult
from .scene.building import build_scene
from .simulation.targets import TrackingTask
from .tracker import TRACKER_SETTINGS, Tracker, TrackerSettings, compile_controller


def track(
    trajectory: Trajectory,
    options: Options,
    progress: Progress = no_progress,
    enough: Enough = never_enough,
    settings: TrackerSettings = TRACKER_SETTINGS,
    adaptation: AdaptationSettings = ADAPTATION_SETTINGS,
) -> TrackingResult:
    """Simulate the trajectory's target once. At best quality, go on to adapt until the time budget is spent."""
    policy, is_fast = load_policy(options.policy), options.quality == "fast"
    run_cancellable(compile_controller, lambda: progress("Getting the simulator ready", 0.0))
    started = time.monotonic()
    first = track_once(trajectory, policy, scale_progress(progress, 0.0, 1.0 if is_fast else 0.02), settings)
    if is_fast:
        return first
    seconds, polishing_seconds, length = options.budget_seconds, math.inf, trajectory.clip.original.seconds
    if seconds is None:
        seconds, polishing_seconds = adaptation.budget_lengths * length, adaptation.polishing_lengths * length
    reserve = min(adaptation.reserve_runs * (time.monotonic() - started), seconds / 2)
    budget = TimeBudget(seconds - reserve, bind_stage(progress, "Adapting", 0.02, 1.0), enough)
    return adapt_tracking(trajectory, first, policy, budget, METHODS, adaptation, polishing_seconds)


def track_once(
    trajectory: Trajectory, policy: Policy | None, progress: Progress, settings: TrackerSettings = TRACKER_SETTINGS
) -> TrackingResult:
    """With no `policy` the controller acts alone."""
    tracker = run_cancellable(lambda: Tracker(make_task(trajectory), settings), lambda: progress("Simulating", 0.0))
    report = bind_stage(progress, "Simulating", 0.0, 1.0)
    return TrackingResult(tracker, run_with_rescue(tracker, policy, report) if policy else tracker.run(None, report))


def adapt_tracking(
    trajectory: Trajectory,
    first: TrackingResult,
    policy: Policy,
    budget: TimeBudget,
    methods: Collection[AdaptationMethod] = METHODS,
    settings: AdaptationSettings = ADAPTATION_SETTINGS,
    polishing_seconds: float = math.inf,
) -> TrackingResult:
    """Adapt, refining targets under the trajectory's own contacts and constraints."""
    refine = partial(settle_contacts, trajectory, schedule=settings.refine_schedule)
    return adapt(first, policy, refine, budget, methods, settings, polishing_seconds)


def make_task(trajectory: Trajectory) -> TrackingTask:
    target, plan, reference = trajectory.target, trajectory.plan, trajectory.estimate
    scene = build_scene(target, plan, reference.terrain, trajectory.boxes, reference.moving_props)
    return TrackingTask(target, plan.held_up, scene)
