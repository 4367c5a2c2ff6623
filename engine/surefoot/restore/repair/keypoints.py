"""Compare the body's joints with 2D keypoints, by residuals and by COCO's object keypoint similarity (OKS)."""

import numpy as np

from ...core.motion.footage import Footage
from ...core.motion.rotations import rotate, transpose
from ...core.motion.skeleton import JOINT

_COCO_SIGMAS = {"shoulder": 0.079, "elbow": 0.072, "wrist": 0.062, "hip": 0.107, "knee": 0.087, "ankle": 0.089}
"""COCO's standard deviation for each keypoint, as a share of the person's size."""
OKS_SIGMAS = np.repeat(list(_COCO_SIGMAS.values()), 2)
BODY_KEYPOINTS = slice(5, 17)
"""Of COCO's 17 keypoints. The first five are on the face, where the skeleton has no joints."""
KEYPOINT_JOINTS = [JOINT[f"{side}_{name}"] for name in _COCO_SIGMAS for side in ("left", "right")]
"""The joint of each of the 12 body keypoints."""
SHOULDERS, HIPS = [0, 1], [6, 7]
"""Indices into the 12."""
MIN_CONFIDENCE = 0.3
"""A keypoint below this counts as unseen. The in-betweener was trained with it."""
BODY_AREA = 0.6
"""Square metres of an average adult's silhouette."""


def read_confidence(footage: Footage) -> np.ndarray:
    """(T, 12) from 0 to 1, and 0 where a keypoint is unseen."""
    if footage.keypoints is None:
        return np.zeros((len(footage.world_to_camera), len(KEYPOINT_JOINTS)))
    scores = footage.keypoints[:, BODY_KEYPOINTS, 2]
    return np.where(scores >= MIN_CONFIDENCE, np.minimum(scores, 1), 0)


def compute_keypoint_residuals(footage: Footage, joints: np.ndarray) -> np.ndarray:
    """(T, 12, 3) world vectors from `joints` (T, 22, 3) to their keypoints' rays, at the joints' depth. 0 if unseen."""
    in_camera = footage.in_camera(joints[:, KEYPOINT_JOINTS])
    if footage.keypoints is None:
        return np.zeros_like(in_camera)
    pixels = np.concatenate([footage.keypoints[:, BODY_KEYPOINTS, :2], np.ones_like(in_camera[..., :1])], axis=-1)
    residuals = pixels @ np.linalg.inv(footage.intrinsics).T * in_camera[..., 2:] - in_camera
    seen = read_confidence(footage)[..., None] > 0
    return rotate(transpose(footage.world_to_camera[:, None, :3, :3]), np.where(seen, residuals, 0))


def compute_oks_terms(residuals: np.ndarray, size: float) -> np.ndarray:
    """(T, 12) each keypoint's term of OKS, from 0 to 1, for a body `size` times an adult's."""
    return np.exp(-(residuals**2).sum(-1) / (2 * BODY_AREA * (2 * size * OKS_SIGMAS) ** 2))


def compute_oks(footage: Footage, joints: np.ndarray, size: float) -> np.ndarray:
    """(T,) the mean term of the keypoints that are seen. NaN where none is."""
    seen = read_confidence(footage) > 0
    terms = compute_oks_terms(compute_keypoint_residuals(footage, joints), size)
    return (terms * seen).sum(1) / np.where(seen.any(1), seen.sum(1), np.nan)
