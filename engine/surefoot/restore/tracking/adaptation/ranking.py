"""Which of two runs is better, and where a run still needs work."""

import numpy as np
from scipy.ndimage import binary_dilation, maximum_filter1d

from ....core.motion.motion import Motion
from ....core.physics_report import MAX_MEAN_RESIDUAL_BW, MAX_TRACKING_ERROR_MM
from ..policy.rewards import HELP_PRICE, JITTER_PRICE, LOST_HEIGHT
from ..result import TrackingResult
from ..simulation.rollout import Rollout

Rank = tuple[bool, bool, int, float]

POSE_PRICE, HEIGHT_PRICE = 20.0, 6.0
"""For each metre, as `HELP_PRICE` is for each body weight."""
UNAIDED_WORTH = 0.25
"""Of a run with no help at all."""
NEEDY_HELP, NEEDY_DISTANCE = 0.03, 0.025
"""Body weights and metres. A frame with more than either is worth working on, as are those that lead to it."""
ENOUGH_HELP, ENOUGH_POSE, ENOUGH_HEIGHT = 0.02, 0.01, 0.03
"""The mean help and pose error, and the pelvis's largest error in height, of a run that has what it needs."""
LEAD_FRAMES = 18
HOPELESS_FRAMES = 12
"""So near a span that no body could perform, nothing is asked."""


def _errors(rehearsal: TrackingResult, first_target: Motion) -> tuple[float, np.ndarray]:
    """In the pose, and (T,) in height. They are from the first target, so refining the target cannot hide them."""
    errors = rehearsal.motion.in_world()[0] - first_target.in_world()[0]
    return float(np.linalg.norm(errors - errors[:, :1], axis=-1).mean()), np.abs(errors[:, 0, 2])


def compute_cost(rehearsal: TrackingResult, first_target: Motion) -> float:
    (pose, heights), outcomes = _errors(rehearsal, first_target), rehearsal.take.outcomes
    total = POSE_PRICE * pose + HEIGHT_PRICE * np.sqrt((heights**2).mean()) + JITTER_PRICE * outcomes["jitter"].mean()
    return float(total + HELP_PRICE * outcomes["help"].mean() + UNAIDED_WORTH * outcomes["help"].any())


def rank_result(rehearsal: TrackingResult, first_target: Motion) -> Rank:
    """Higher is better. Above all it must still be the same performance, however well another would simulate."""
    (pose, heights), take = _errors(rehearsal, first_target), rehearsal.take
    faithful = pose < MAX_TRACKING_ERROR_MM / 1000 and bool(heights.max() <= LOST_HEIGHT)
    return faithful, take.succeeded, int(take.simulated.sum()), -compute_cost(rehearsal, first_target)


def falls_short(outcomes: np.ndarray) -> np.ndarray:
    return (outcomes["help"] > NEEDY_HELP) | (outcomes["distance"] > NEEDY_DISTANCE)


def find_frames_to_improve(take: Rollout, skipped: np.ndarray) -> np.ndarray:
    """(T,) bool."""
    short = (falls_short(take.outcomes) | ~take.simulated) & _possible(skipped)
    return maximum_filter1d(short, LEAD_FRAMES, origin=-(LEAD_FRAMES // 2), mode="constant") & ~skipped


def is_feasible(take: Rollout, skipped: np.ndarray, mean_help: float = MAX_MEAN_RESIDUAL_BW) -> bool:
    """Whether all that a body could perform is simulated, with no more help than that."""
    possible = _possible(skipped)
    return bool(take.simulated[possible].all() and take.residual_bw[possible].sum() <= mean_help * possible.sum())


def is_good_enough(rehearsal: TrackingResult, first_target: Motion) -> bool:
    take, skipped = rehearsal.take, rehearsal.tracker.skipped
    pose, heights = _errors(rehearsal, first_target)
    close = pose <= ENOUGH_POSE and bool((heights[_possible(skipped)] <= ENOUGH_HEIGHT).all())
    return (is_feasible(take, skipped, ENOUGH_HELP) and close) or not find_frames_to_improve(take, skipped).any()


def _possible(skipped: np.ndarray) -> np.ndarray:
    return ~binary_dilation(skipped, iterations=HOPELESS_FRAMES)
