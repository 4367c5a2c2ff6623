"""The figures in the policy's model card."""

import numpy as np

from ...core.motion.motion import Motion
from ...restore.tracking.adaptation.ranking import compute_cost
from ...restore.tracking.policy.network import Policy
from ...restore.tracking.result import TrackingResult
from ...restore.tracking.simulation.targets import TrackingTask
from ...restore.tracking.tracker import Tracker


def evaluate(policy: Policy | None, targets: list[Motion]) -> str:
    """Track each target once, as Restore does, and summarise. With no policy, the controller works alone."""
    rows = []
    for target in targets:
        tracker = Tracker(TrackingTask(target))
        rollout = tracker.run(policy, lambda done: None)
        cost = compute_cost(TrackingResult(tracker, rollout), target)
        rows.append((rollout.succeeded, rollout.residual_bw.mean(), rollout.tracking_error_mm, cost))
    share, residual, error, cost = np.mean(rows, axis=0)
    return f"{share:.0%} of {len(rows)} succeed, help {residual:.4f} bw, pose error {error:.1f} mm, cost {cost:.3f}"
