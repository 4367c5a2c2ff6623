"""The simulator's part of a restore, at either quality."""

import time
from collections.abc import Collection
from functools import partial

from ..core.options import Options
from ..core.progress import Enough, Progress, never_enough, no_progress, part, stage
from .adapt.adaptation import ROUNDS, Adaptation, Way
from .adapt.clock import Clock
from .optimise.problem import Tolerances
from .optimise.schedules import tightening
from .policy.network import Policy, load_policy
from .preparation import Preparation
from .simulate.rehearsal import Rehearsal
from .simulate.setting import Setting
from .simulate.tracker import Tracker, compile_controller
from .waiting import waited_for

BUDGET_LENGTHS = 20
"""The time that best quality may take by default, in lengths of the clip."""
RESERVE_RUNS = 10
"""The rest of a restore, and the end of a trial that is under way, take about as long as so many plain runs."""
_REFINED = Tolerances(turn=0.04, position=0.013, travel=0.25, place=0.15, height=0.03, force=0.005)
REFINE = tightening(_REFINED, loose_steps=2, steps=4)
"""From a simulated motion, which keeps the motors' limits, to one that also needs no help."""


def setting_of(prepared: Preparation) -> Setting:
    return Setting(
        prepared.target, prepared.plan.held_up | prepared.beyond_simulation, prepared.levels, prepared.blocks
    )


def rehearse(
    prepared: Preparation, options: Options, progress: Progress = no_progress, enough: Enough = never_enough
) -> Rehearsal:
    policy, fast = load_policy(options.policy), options.quality == "fast"
    waited_for(compile_controller, lambda: progress("Getting the simulator ready", 0.0))
    started = time.monotonic()
    first = first_run(prepared, policy, part(progress, 0.0, 1.0 if fast else 0.02))
    if fast:
        return first
    budget = options.budget_seconds
    if budget is None:
        budget = BUDGET_LENGTHS * prepared.standard.original.seconds
    seconds = budget - min(RESERVE_RUNS * (time.monotonic() - started), budget / 2)
    return adapted(prepared, first, policy, Clock(seconds, stage(progress, "Adapting", 0.02, 1.0), enough))


def first_run(prepared: Preparation, policy: Policy | None, progress: Progress) -> Rehearsal:
    tracker = waited_for(lambda: Tracker(setting_of(prepared)), lambda: progress("Simulating", 0.0))
    return Rehearsal(tracker, tracker.run(policy, stage(progress, "Simulating", 0.0, 1.0)))


def adapted(
    prepared: Preparation, first: Rehearsal, policy: Policy, clock: Clock, ways: Collection[Way] = ROUNDS
) -> Rehearsal:
    return Adaptation(first, policy, partial(prepared.settled, schedule=REFINE), clock).run(ways)
