"""Which of two tracking results is better, and which frames of one still need work.

Errors are measured from the *first target*, the one before any refinement, so that refining cannot hide them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation, maximum_filter1d

from ....core.motion.motion import Motion
from ....core.physics_report import MAX_MEAN_RESIDUAL_BW, MAX_TRACKING_ERROR_MM
from ..result import TrackingResult
from ..simulation.rollout import Rollout


@dataclass(frozen=True)
class RankingSettings:
    """The cost also uses the reward's penalties on the residual and on jitter."""

    pose_cost: float = 20.0
    """For each metre of mean pose error."""
    height_cost: float = 6.0
    """For each metre of the pelvis's RMS height error."""
    any_residual_cost: float = 0.25
    """For using the residual wrench at all."""

    poor_residual: float = 0.03
    """Body weights. A frame with a larger residual is worth improving."""
    poor_position_error: float = 0.025
    """Metres. So is a frame with a larger error."""
    lead_frames: int = 18
    """So many frames up to a poor one are worked on, since its cause lies before it."""
    skipped_margin_frames: int = 12
    """Nothing is asked of frames that are this near to skipped ones."""

    good_residual: float = 0.02
    """Body weights, on average. A result is good enough within this and the next two."""
    good_pose_error: float = 0.01
    """Metres, on average."""
    good_height_error: float = 0.03
    """Metres, in the worst frame."""


RANKING_SETTINGS = RankingSettings()


class Rank(NamedTuple):
    """Greater is better, and earlier fields count first. Above all, a result must still be the same performance."""

    is_faithful: bool
    succeeded: bool
    simulated_frames: int
    negative_cost: float


def compute_cost(result: TrackingResult, first_target: Motion, settings: RankingSettings = RANKING_SETTINGS) -> float:
    pose_error, height_errors = _measure_errors(result, first_target)
    rollout, rewards = result.rollout, result.tracker.settings.rewards
    return float(
        settings.pose_cost * pose_error
        + settings.height_cost * np.sqrt((height_errors**2).mean())
        + rewards.jitter_penalty * rollout.outcomes["jitter"].mean()
        + rewards.residual_penalty * rollout.residual_bw.mean()
        + settings.any_residual_cost * rollout.residual_bw.any()
    )


def rank_result(result: TrackingResult, first_target: Motion, settings: RankingSettings) -> Rank:
    (pose_error, height_errors), rollout = _measure_errors(result, first_target), result.rollout
    keeps_height = bool(height_errors.max() <= result.tracker.settings.rewards.max_height_error)
    return Rank(
        pose_error < MAX_TRACKING_ERROR_MM / 1000 and keeps_height,
        rollout.succeeded,
        int(rollout.simulated.sum()),
        -compute_cost(result, first_target, settings),
    )


def is_poor(outcomes: np.ndarray, settings: RankingSettings) -> np.ndarray:
    return (outcomes["residual_bw"] > settings.poor_residual) | (
        outcomes["position_error"] > settings.poor_position_error
    )


def find_frames_to_improve(rollout: Rollout, skipped: np.ndarray, settings: RankingSettings) -> np.ndarray:
    """(T,) bool: the frames that are poor or were not simulated, and those that lead up to them."""
    poor = (is_poor(rollout.outcomes, settings) | ~rollout.simulated) & _find_possible_frames(skipped, settings)
    lead = settings.lead_frames
    return maximum_filter1d(poor, lead, origin=-(lead // 2), mode="constant") & ~skipped


def is_feasible(result: TrackingResult, settings: RankingSettings, mean_residual: float = MAX_MEAN_RESIDUAL_BW) -> bool:
    """Whether every frame that a body could perform is simulated, with at most that mean residual."""
    rollout, possible = result.rollout, _find_possible_frames(result.tracker.skipped, settings)
    return bool(
        rollout.simulated[possible].all() and rollout.residual_bw[possible].sum() <= mean_residual * possible.sum()
    )


def is_good_enough(result: TrackingResult, first_target: Motion, settings: RankingSettings) -> bool:
    """Whether the result meets the three `good_` limits, or has no frame left to improve."""
    skipped = result.tracker.skipped
    pose_error, height_errors = _measure_errors(result, first_target)
    keeps_height = (height_errors[_find_possible_frames(skipped, settings)] <= settings.good_height_error).all()
    if (
        pose_error <= settings.good_pose_error
        and keeps_height
        and is_feasible(result, settings, settings.good_residual)
    ):
        return True
    return not find_frames_to_improve(result.rollout, skipped, settings).any()


def _measure_errors(result: TrackingResult, first_target: Motion) -> tuple[float, np.ndarray]:
    """In metres: the joints' mean error relative to the pelvis, and (T,) the pelvis's error in height."""
    errors = result.motion.in_world()[0] - first_target.in_world()[0]
    return float(np.linalg.norm(errors - errors[:, :1], axis=-1).mean()), np.abs(errors[:, 0, 2])


def _find_possible_frames(skipped: np.ndarray, settings: RankingSettings) -> np.ndarray:
    if not settings.skipped_margin_frames:  # scipy reads 0 iterations as no limit
        return ~skipped
    return ~binary_dilation(skipped, iterations=settings.skipped_margin_frames)
