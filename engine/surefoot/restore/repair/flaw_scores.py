"""Three sources of evidence for a flaw. Each gives log odds (frames, 6) that a body part is wrong, so they add up."""

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from ...core.motion.footage import Footage
from ...core.motion.motion import Motion
from .features import compute_change_features
from .keypoints import HIPS, KEYPOINT_JOINTS, SHOULDERS, compute_keypoint_residuals, compute_oks_terms, read_confidence
from .network_rate import NetworkRate
from .parts import ARMS, LEGS, PART_OF_JOINT, PATH, PELVIS, TRUNK
from .settings import RepairSettings, ScoreSettings
from .silhouettes import measure_mask_overlap
from .tcn import run_on_motion
from .video_evidence import CheckedMasks

# (6, 12) the keypoints that judge each part. A lost limb does not move its shoulder or hip, so those judge the trunk.
_PART_KEYPOINTS = (np.arange(PATH)[:, None] == PART_OF_JOINT[KEYPOINT_JOINTS]).astype(float)
_PART_KEYPOINTS[:, SHOULDERS + HIPS] = 0
_PART_KEYPOINTS[PELVIS, SHOULDERS + HIPS] = _PART_KEYPOINTS[TRUNK, SHOULDERS] = 1


def score_motion(motion: Motion, settings: ScoreSettings) -> np.ndarray:
    """From the flaw detector network, which needs no camera."""
    rate = NetworkRate.for_motion(motion)
    log_odds = run_on_motion("flaws", compute_change_features, rate.motion_to_network(motion))
    return rate.values_to_clip(log_odds.clip(settings.min_motion_log_odds))


def score_keypoints(motion: Motion, footage: Footage, settings: ScoreSettings) -> np.ndarray:
    """From the drop of each part's OKS below its median over the clip, weighted by how well the part is seen."""
    residuals, size = _compute_residuals_either_side(motion, footage), motion.skeleton.size
    window = int(settings.steady_seconds * motion.fps) | 1
    scatter = np.linalg.norm(residuals - uniform_filter1d(residuals, 3, axis=0), axis=-1)
    scatter = median_filter(scatter / (settings.max_scatter * size), window, axes=0)
    weights = read_confidence(footage) / (1 + scatter**4)
    seen = weights @ _PART_KEYPOINTS.T
    terms = compute_oks_terms(median_filter(residuals, window, axes=0), size)
    oks = (weights * terms) @ _PART_KEYPOINTS.T / np.maximum(seen, 1e-6)
    oks[seen == 0] = 1
    log_odds = np.interp(np.median(oks, axis=0) - oks, settings.oks_drops, settings.keypoint_log_odds)
    return log_odds * np.minimum(seen / _PART_KEYPOINTS.sum(1) / settings.full_confidence, 1)


def score_masks(motion: Motion, masks: CheckedMasks, settings: RepairSettings) -> np.ndarray:
    """From the drop of each part's overlap with the mask below its usual one, for the frames of `masks` only."""
    drops = masks.usual_overlap - measure_mask_overlap(motion, masks.by_frame, settings.mask_tolerance)
    drops[:, ARMS] *= settings.scores.arm_mask_weight
    # A wrong trunk stays inside the mask, but it carries the limbs out of it.
    drops[:, [PELVIS, TRUNK]] = np.maximum(drops[:, [TRUNK]], drops[:, ARMS + LEGS].mean(1, keepdims=True) / 2)
    return np.interp(drops, settings.scores.overlap_drops, settings.scores.mask_log_odds)


def _compute_residuals_either_side(motion: Motion, footage: Footage) -> np.ndarray:
    """(T, 12, 3), with left and right exchanged where that fits far better: keypoint detectors confuse them too."""
    joints, size = motion.in_world()[0], motion.skeleton.size
    exchanged = joints.copy()
    exchanged[:, KEYPOINT_JOINTS] = joints[:, np.reshape(KEYPOINT_JOINTS, (-1, 2))[:, ::-1].ravel()]
    residuals, crossed = compute_keypoint_residuals(footage, joints), compute_keypoint_residuals(footage, exchanged)
    for limbs in np.split(np.arange(len(KEYPOINT_JOINTS)), 2):  # the arms' keypoints, then the legs'
        fit, crossed_fit = (compute_oks_terms(values, size)[:, limbs].sum(1) for values in (residuals, crossed))
        confused = np.ix_(crossed_fit > fit + 1, limbs)
        residuals[confused] = crossed[confused]
    return residuals
