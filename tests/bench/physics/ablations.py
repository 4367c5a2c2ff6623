"""Ablations: the physics with each of its parts switched on or off."""

import time
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from surefoot.core.options import Options
from surefoot.core.progress import never_enough, no_progress
from surefoot.restore.pipeline import plan_trajectory
from surefoot.restore.repair.stage import repair_motion
from surefoot.restore.settling import settle_tracking
from surefoot.restore.tracking.adaptation.ranking import compute_cost
from surefoot.restore.tracking.adaptation.search import ADAPTATION_SETTINGS, METHODS
from surefoot.restore.tracking.adaptation.time_budget import TimeBudget
from surefoot.restore.tracking.policy.network import load_policy
from surefoot.restore.tracking.track import adapt_tracking, track_once

from .cases import HARD, cases_in, column, for_each, mean

POLICIES = {"shipped": None, "no AMP": Path(__file__).with_name("policy_without_amp.npz")}


class Row(NamedTuple):
    policy: str | None = "shipped"
    methods: tuple[str, ...] = ()
    repair: bool = True
    beats: str | None = None


ROWS = {
    "controller": Row(policy=None),
    "policy": Row(beats="controller"),
    "without-amp": Row(policy="no AMP"),
    "without-mcm": Row(repair=False),
    "ppo": Row(methods=("fine_tune",), beats="policy"),
    "refinement": Row(methods=("refine",)),
    "sampling": Row(methods=("sample",)),
    "everything": Row(methods=METHODS),
    "everything-without-mcm": Row(methods=METHODS, repair=False),
}
MEASURES = {
    "succeeded": "succeed", "cost": "cost", "residual_bw": "residual", "tracking_error_mm": "tracking",
    "skate_mm": "skate", "unexplained_bw": "unexpl.", "pose_error_mm": "pose", "adapting_over_length": "adapting",
}  # fmt: skip


def _score_rows(case, rows, budget):
    motion, scores = case.load(), {}

    @cache
    def plan(repaired):
        return plan_trajectory(repair_motion(motion, Options(), no_progress)[0] if repaired else motion, no_progress)

    for name in rows:
        row = ROWS[name]
        trajectory, policy = plan(row.repair), row.policy and load_policy(POLICIES[row.policy])
        tracked = track_once(trajectory, policy, no_progress)
        if row.methods:  # by the processor's time, so that a busy machine changes nothing
            time_budget = TimeBudget(budget * motion.seconds, lambda done: None, never_enough, time.process_time)
            tracked = adapt_tracking(trajectory, tracked, policy, time_budget, row.methods)
        scores[name] = case.score(*settle_tracking(trajectory, tracked)) | {
            "cost": compute_cost(tracked, trajectory.target)
        }
    return scores


def run_ablations(verdicts, workers=None, rows=ROWS, folders=HARD, budget=None):
    budget = budget or ADAPTATION_SETTINGS.budget_lengths
    by_case = for_each(partial(_score_rows, rows=list(rows), budget=budget), cases_in(folders), workers)
    by_row = {name: {case: scores[name] for case, scores in by_case.items()} for name in rows}
    verdicts.heading(f"Ablations on {len(by_case)} clips; adaptation gets at most {budget:g} times a clip's length")
    print(f"  {'':24}" + "".join(f"{title:>10}" for title in (*MEASURES.values(), "height")))
    for name, scores in by_row.items():
        figures = *(mean(scores, measure) for measure in MEASURES), mean(scores, "worst_height_mm", ["degraded"])
        print(f"  {name:24}" + "".join(f"{figure:10.4g}" for figure in figures))
        if verdicts.explain:
            print("      failed:", *(case for case, succeeded in column(scores, "succeeded").items() if not succeeded))
    for name in rows:
        if (before := ROWS[name].beats) in rows:
            ours, theirs = ((mean(by_row[each], "succeeded"), -mean(by_row[each], "cost")) for each in (name, before))
            found = f"{ours[0]:.0%}, cost {-ours[1]:.3f}"
            verdicts.line(f"{name} beats {before}", found, f"{theirs[0]:.0%}, cost {-theirs[1]:.3f}", ours > theirs)
