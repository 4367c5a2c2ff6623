"""The figures in the policy's card."""

import numpy as np

from ...core.motion.motion import Motion
from ...restore.tracking.adaptation.ranking import compute_cost
from ...restore.tracking.policy.network import Policy
from ...restore.tracking.result import TrackingResult
from ...restore.tracking.simulation.targets import TrackingTask
from ...restore.tracking.tracker import Tracker


def evaluate(policy: Policy | None, targets: list[Motion]) -> str:
    """How the targets are tracked, as Restore would. With no policy the controller is on its own."""
    rows = []
    for target in targets:
        tracker = Tracker(TrackingTask(target))
        take = tracker.run(policy, lambda done: None)
        rows.append(
            (
                take.succeeded,
                take.residual_bw.mean(),
                take.tracking_error_mm,
                compute_cost(TrackingResult(tracker, take), target),
            )
        )
    share, help_bw, error, mean_cost = np.mean(rows, axis=0)
    return f"{share:.0%} of {len(rows)} succeed, help {help_bw:.4f} bw, pose error {error:.1f} mm, cost {mean_cost:.3f}"
