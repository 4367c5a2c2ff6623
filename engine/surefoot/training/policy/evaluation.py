"""The figures in the policy's model card."""

from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ...core.motion.metrics import measure
from ...core.motion.motion import Motion
from ...core.progress import no_progress
from ...restore.settling import settle_tracking
from ...restore.tracking.adaptation.ranking import compute_cost
from ...restore.tracking.policy.network import Policy
from ...restore.tracking.result import TrackingResult
from ...restore.tracking.track import make_task, track_once
from ...restore.tracking.tracker import Tracker
from ...restore.trajectory import Trajectory
from .config import PolicyConfig
from .dataset import draw_windows, plan_window, start_workers

WAYS = ("controller alone", "with the policy", "and the rescue")


class WindowScore(NamedTuple):
    succeeded: bool
    residual_bw: float
    tracking_error_mm: float
    cost: float
    unexplained_bw: float


def track_without_rescue(trajectory: Trajectory, policy: Policy | None) -> TrackingResult:
    """With no policy, the controller works alone."""
    tracker = Tracker(make_task(trajectory))
    return TrackingResult(tracker, tracker.run(policy, lambda done: None))


def evaluate(policy: Policy, motions: list[Motion], config: PolicyConfig) -> str:
    """On windows of `motions` that all have capture errors, and no made flips."""
    count = max(round(config.held_out_share * config.windows), 1)
    windows = draw_windows(motions, count, replace(config, noisy_share=1, acrobatics_share=0))
    with start_workers(config.workers) as pool:
        return _summarise(list(pool.map(_score_window, windows, repeat(policy))))


def _score_window(window: Motion, policy: Policy) -> list[WindowScore]:
    """Restore `window` in each of the `WAYS`. The last is fast quality."""
    trajectory = plan_window(window)

    def score(tracked: TrackingResult) -> WindowScore:
        motion, physics = settle_tracking(trajectory, tracked)
        rollout, cost = tracked.rollout, compute_cost(tracked, trajectory.target)
        unexplained = measure(motion).unexplained_bw
        return WindowScore(physics.succeeded, rollout.residual_bw.mean(), rollout.tracking_error_mm, cost, unexplained)

    alone, helped = (score(track_without_rescue(trajectory, each)) for each in (None, policy))
    return [alone, helped, helped if helped.succeeded else score(track_once(trajectory, policy, no_progress))]


def _summarise(scores: list[list[WindowScore]]) -> str:
    table, lines = np.array(scores, float), []
    for way, rows in zip(WAYS, table.swapaxes(0, 1), strict=True):
        succeeded, (_, residual, error, cost, _) = rows[:, 0] > 0, rows.mean(0)
        failed_alone = table[:, 0, 0] == 0
        lines.append(
            f"{way}: {succeeded.sum()} of {len(rows)} succeed, {succeeded[failed_alone].sum()} of the "
            f"{failed_alone.sum()} that fail alone; help {residual:.4f} bw, pose error {error:.1f} mm, "
            f"cost {cost:.3f}, unexplained {rows[:, 4].mean():.4f} bw (median {np.median(rows[:, 4]):.4f})"
        )
    return "\n".join(lines)
