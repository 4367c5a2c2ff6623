"""The simulator's part of a restore, at either quality."""

from ..core.options import Options
from ..core.progress import Enough, Progress, never_enough, no_progress, stage
from .policy.network import load_policy
from .preparation import Preparation
from .simulate.rehearsal import Rehearsal
from .simulate.setting import Setting
from .simulate.tracker import Tracker, compile_controller
from .waiting import waited_for


def setting_of(prepared: Preparation) -> Setting:
    return Setting(
        prepared.target, prepared.plan.held_up | prepared.beyond_simulation, prepared.levels, prepared.blocks
    )


def rehearse(
    prepared: Preparation, options: Options, progress: Progress = no_progress, enough: Enough = never_enough
) -> Rehearsal:
    policy = load_policy(options.policy)
    waited_for(compile_controller, lambda: progress("Getting the simulator ready", 0.0))
    tracker = waited_for(lambda: Tracker(setting_of(prepared)), lambda: progress("Simulating", 0.0))
    return Rehearsal(tracker, tracker.run(policy, stage(progress, "Simulating", 0.0, 1.0)))
