"""Three ways to doubt a pose. Each gives log odds (frames, 6) that a part is wrong, so they add up."""

from collections.abc import Mapping

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from ...core.motion.footage import Footage
from ...core.motion.motion import Motion
from .features import compute_change_features
from .keypoints import HIPS, KEYPOINT_JOINTS, SHOULDERS, compute_keypoint_residuals, compute_oks_terms, read_confidence
from .network_rate import NetworkRate
from .parts import ARMS, LEGS, PART_OF_JOINT, PATH, PELVIS, TRUNK
from .silhouettes import Silhouette, measure_mask_overlap
from .tcn import run_on_motion

SUREST_SOUND = -5.0
"""The motion alone is never surer than this, so that strong evidence can overrule it."""
KEYPOINT_ODDS, MASK_ODDS = (-1.5, 14.0), (-1.0, 13.0)
"""For a part that fits as well as usual, and for one that misses altogether."""
KEYPOINT_LOSSES, MASK_LOSSES = (0.05, 0.25, 0.7), (0.0, 0.1, 0.45)
"""Of a part's OKS or overlap, below its usual one: as good as usual, no sign either way, and a miss."""
STEADY_SECONDS, SCATTER = 0.17, 0.05
"""A miss counts only if it stays this long, to within so many metres. A blurred frame's keypoints scatter."""
ARM_TRUST = 0.5
"""Of a mask's word against an arm: masks lose thin, blurred forearms."""

# Which keypoints show each part. Shoulders and hips stay put when a limb is lost, and show the trunk.
_SHOWN_BY = (np.arange(PATH)[:, None] == PART_OF_JOINT[KEYPOINT_JOINTS]).astype(float)
_SHOWN_BY[:, SHOULDERS + HIPS] = 0
_SHOWN_BY[PELVIS, SHOULDERS + HIPS] = _SHOWN_BY[TRUNK, SHOULDERS] = 1


def score_motion(motion: Motion) -> np.ndarray:
    rate = NetworkRate.of(motion)
    return rate.spread(run_on_motion("flaws", compute_change_features, rate.sampled(motion)).clip(SUREST_SOUND))


def score_keypoints(motion: Motion, footage: Footage) -> np.ndarray:
    """By OKS. Keypoints that fit with left and right exchanged count as fitting: that is the detector's own slip."""
    joints, size = motion.in_world()[0], motion.skeleton.size
    exchanged = joints.copy()
    exchanged[:, KEYPOINT_JOINTS] = joints[:, np.reshape(KEYPOINT_JOINTS, (-1, 2))[:, ::-1].ravel()]
    off, off_exchanged = compute_keypoint_residuals(footage, joints), compute_keypoint_residuals(footage, exchanged)
    for limbs in np.split(np.arange(len(KEYPOINT_JOINTS)), 2):  # the arms' keypoints, then the legs'
        straight, crossed = (compute_oks_terms(values, size)[:, limbs].sum(1) for values in (off, off_exchanged))
        slipped = np.ix_(crossed > straight + 1, limbs)
        off[slipped] = off_exchanged[slipped]

    frames = int(STEADY_SECONDS * motion.fps) | 1
    scatter = np.linalg.norm(off - uniform_filter1d(off, 3, axis=0), axis=-1) / (SCATTER * size)
    weights = read_confidence(footage) / (1 + median_filter(scatter, frames, axes=0) ** 4)
    seen = weights @ _SHOWN_BY.T
    fit = (weights * compute_oks_terms(median_filter(off, frames, axes=0), size)) @ _SHOWN_BY.T / np.maximum(seen, 1e-6)
    fit[seen == 0] = 1
    return _odds(np.median(fit, axis=0) - fit, KEYPOINT_LOSSES, KEYPOINT_ODDS) * np.minimum(
        seen / _SHOWN_BY.sum(1) / 0.8, 1
    )


def score_masks(motion: Motion, masks: Mapping[int, Silhouette], usual: np.ndarray) -> np.ndarray:
    """For the frames of `masks` alone. A trunk stays inside its mask even when wrong, so its limbs speak for it."""
    lost = usual - measure_mask_overlap(motion, masks)
    lost[:, ARMS] *= ARM_TRUST
    lost[:, [PELVIS, TRUNK]] = np.maximum(lost[:, [TRUNK]], lost[:, ARMS + LEGS].mean(1, keepdims=True) / 2)
    return _odds(lost, MASK_LOSSES, MASK_ODDS)


def _odds(lost: np.ndarray, losses: tuple[float, float, float], odds: tuple[float, float]) -> np.ndarray:
    return np.interp(lost, losses, [odds[0], 0, odds[1]])
