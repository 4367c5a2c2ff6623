"""2D keypoints against the body's joints."""

import numpy as np

from ...core.motion.footage import Footage
from ...core.motion.rotations import rotate, transpose
from ...core.motion.skeleton import JOINT

_SPREADS = {"shoulder": 0.079, "elbow": 0.072, "wrist": 0.062, "hip": 0.107, "knee": 0.087, "ankle": 0.089}
"""COCO's, as shares of the person's size."""
BODY_KEYPOINTS = slice(5, 17)
"""The first five are on the face, where the skeleton has no joints."""
KEYPOINT_JOINTS = [JOINT[f"{side}_{name}"] for name in _SPREADS for side in ("left", "right")]
SHOULDERS, HIPS = [0, 1], [6, 7]
"""Among those."""
OKS_SIGMAS = np.repeat(list(_SPREADS.values()), 2)
MIN_CONFIDENCE = 0.3
"""The least confidence that counts."""
BODY_AREA = 0.6
"""m^2 of an average adult's silhouette."""


def read_confidence(footage: Footage) -> np.ndarray:
    """(T, 12) from 0 to 1, and 0 where unseen."""
    if footage.keypoints is None:
        return np.zeros((len(footage.world_to_camera), len(KEYPOINT_JOINTS)))
    scores = footage.keypoints[:, BODY_KEYPOINTS, 2]
    return np.where(scores >= MIN_CONFIDENCE, np.minimum(scores, 1), 0)


def compute_keypoint_residuals(footage: Footage, joints: np.ndarray) -> np.ndarray:
    """(T, 12, 3) world vectors, across the view, from each of `joints` (T, 22, 3) to the ray of its keypoint."""
    places = footage.in_camera(joints[:, KEYPOINT_JOINTS])
    if footage.keypoints is None:
        return np.zeros_like(places)
    pixels = np.concatenate([footage.keypoints[:, BODY_KEYPOINTS, :2], np.ones_like(places[..., :1])], axis=-1)
    across = pixels @ np.linalg.inv(footage.intrinsics).T * places[..., 2:] - places
    seen = read_confidence(footage)[..., None] > 0
    return rotate(transpose(footage.world_to_camera[:, None, :3, :3]), np.where(seen, across, 0))


def compute_oks_terms(residuals: np.ndarray, size: float) -> np.ndarray:
    """(T, 12) each keypoint's term of OKS, for a body `size` times an adult's."""
    return np.exp(-(residuals**2).sum(-1) / (2 * BODY_AREA * (2 * size * OKS_SIGMAS) ** 2))


def compute_oks(footage: Footage, joints: np.ndarray, size: float) -> np.ndarray:
    """(T,) object keypoint similarity, from 0 to 1. NaN where no keypoint is seen."""
    seen = read_confidence(footage) > 0
    return (compute_oks_terms(compute_keypoint_residuals(footage, joints), size) * seen).sum(1) / np.where(
        seen.any(1), seen.sum(1), np.nan
    )
