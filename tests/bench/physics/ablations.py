"""Ablations: the physics with each of its parts switched on or off."""

import math
import time
from functools import cache, partial
from typing import NamedTuple

from surefoot.core.progress import never_enough, no_progress
from surefoot.restore.settling import settle_tracking
from surefoot.restore.tracking.adaptation.ranking import compute_cost
from surefoot.restore.tracking.adaptation.search import ADAPTATION_SETTINGS, METHODS
from surefoot.restore.tracking.adaptation.time_budget import TimeBudget
from surefoot.restore.tracking.policy.network import load_policy
from surefoot.restore.tracking.track import adapt_tracking, track_once
from surefoot.training.data.corpus import read_whole_corpus
from surefoot.training.policy.config import PolicyConfig
from surefoot.training.policy.dataset import plan_window
from surefoot.training.policy.evaluation import evaluate, track_without_rescue

from .cases import HARD, SHARED, cases_in, column, for_each, mean


class Row(NamedTuple):
    policy: bool = True
    methods: tuple[str, ...] = ()
    repair: bool = True
    denoiser: bool = True
    simulator: bool = True
    rescue: bool = True
    beats: str | None = None


ROWS = {
    "optimiser-only": Row(simulator=False),
    "controller": Row(policy=False, rescue=False),
    "policy": Row(rescue=False, beats="controller"),
    "fast": Row(),
    "no-denoiser": Row(denoiser=False),
    "without-mcm": Row(repair=False),
    "ppo": Row(methods=("fine_tune",), beats="fast"),
    "refinement": Row(methods=("refine",)),
    "sampling": Row(methods=("sample",)),
    "everything": Row(methods=METHODS),
    "everything-without-mcm": Row(methods=METHODS, repair=False),
}
MEASURES = {
    "succeeded": "succeed", "cost": "cost", "residual_bw": "residual", "tracking_error_mm": "tracking",
    "skate_mm": "skate", "unexplained_bw": "unexpl.", "pose_error_mm": "pose", "jerk_m_s3": "jerk",
    "adapting_over_length": "adapting",
}  # fmt: skip


def _score_rows(case, rows, budget):
    motion, scores = case.load(), {}

    plan = cache(partial(plan_window, motion))
    for name in rows:
        row = ROWS[name]
        trajectory, policy = plan(row.repair, row.denoiser), load_policy() if row.policy else None
        if not row.simulator:
            scores[name] = dict.fromkeys(MEASURES, math.nan) | case.measures(trajectory.to_original(trajectory.target))
            continue
        tracked = (
            track_once(trajectory, policy, no_progress) if row.rescue else track_without_rescue(trajectory, policy)
        )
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


def run_hard_windows(verdicts, workers=None, budget=None):
    held_out = [clip.motion for clip in read_whole_corpus(SHARED / "mocap") if clip.held_out and not clip.props]
    verdicts.heading("Degraded windows of hard motion, by held-out performers")
    print(evaluate(load_policy(), held_out, PolicyConfig(workers=workers or PolicyConfig.workers)))
