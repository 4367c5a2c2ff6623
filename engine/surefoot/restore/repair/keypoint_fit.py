"""Fit the joints' rotations to 2D keypoints: a maximum a posteriori estimate with the current pose as its prior."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from ...core.motion.footage import Footage
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.motion.rotations import rotate, rotvec_to_matrix, transpose
from ...core.motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT, JOINT_NAMES
from .keypoints import HIPS, KEYPOINT_JOINTS, SHOULDERS, compute_keypoint_residuals, read_confidence
from .settings import KeypointFitSettings

_FRAMES_AT_ONCE = 1000
"""Bounds the memory that the Jacobians take."""
_MOVES_KEYPOINT = (ANCESTRY - np.eye(JOINT_COUNT))[KEYPOINT_JOINTS]
"""(12, 22) 1 where turning the column's joint moves the row's keypoint."""
_PAIRED_KEYPOINTS = {JOINT["spine3"]: SHOULDERS, JOINT["pelvis"]: HIPS}
"""By the joint that carries them."""


def fit_keypoints(motion: Motion, footage: Footage, uncertainty: np.ndarray, settings: KeypointFitSettings) -> Motion:
    """`uncertainty` (T, 22) runs from 0, for a captured joint, to 1 for one in the middle of a regenerated span."""
    size, image_axes, confidence = motion.skeleton.size, footage.world_to_camera[:, :2, :3], read_confidence(footage)
    pose_errors = _compute_pose_errors(uncertainty, settings)
    corrections, result = np.zeros((len(motion), JOINT_COUNT, 3)), motion
    for _ in range(settings.iterations):
        joints, rotations = result.in_world()
        residuals = compute_keypoint_residuals(footage, joints) / size
        residuals = _remove_annotation_offsets(residuals, rotations, image_axes, confidence) @ transpose(image_axes)
        residuals, variances = _smooth_residuals(residuals, confidence, motion.fps, settings)
        for start in range(0, len(motion), _FRAMES_AT_ONCE):
            rows = slice(start, start + _FRAMES_AT_ONCE)
            jacobian = _compute_jacobian(joints[rows] / size, rotations[rows], image_axes[rows])
            corrections[rows] = _solve_corrections(
                jacobian, residuals[rows], variances[rows], pose_errors[rows], corrections[rows], settings
            )
        width = settings.smoothing_seconds * motion.fps / 2
        corrections = gaussian_filter1d(corrections, width, axis=0, mode="nearest")
        result = replace(motion, rotations=motion.rotations @ rotvec_to_matrix(corrections))
    return result


def _compute_pose_errors(uncertainty: np.ndarray, settings: KeypointFitSettings) -> np.ndarray:
    """(T, 22, 3) the prior's standard deviations in radians, about each joint's own axes."""
    captured, regenerated = np.radians([settings.captured_error_degrees, settings.regenerated_error_degrees])
    by_name = {
        "knee": settings.knee_error_scales,
        "elbow": settings.elbow_error_scales,
        "collar": settings.collar_error_scales,
    }
    scales = np.array([by_name.get(name.split("_")[-1], (1, 1, 1)) for name in JOINT_NAMES])
    return (captured + (regenerated - captured) * uncertainty)[..., None] * scales


def _remove_annotation_offsets(
    residuals: np.ndarray, rotations: np.ndarray, image_axes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Keypoint detectors put the hips and shoulders elsewhere than a skeleton has them, which is no error of the pose.

    Each pair gets one offset for the clip, fixed to the trunk and mirrored left to right, by ridge regression.
    """
    residuals, mirror = residuals.copy(), np.array([[1, 1, 1], [-1, 1, 1]])[:, None]
    for joint, pair in _PAIRED_KEYPOINTS.items():
        axes = (transpose(image_axes) @ image_axes @ rotations[:, joint])[:, None] * mirror
        weighted = axes * weights[:, pair, None, None]
        normal = np.einsum("tkij,tkil->jl", weighted, axes) + (1 + 0.05 * len(residuals)) * np.eye(3)
        offset = np.linalg.solve(normal, np.einsum("tkij,tki->j", weighted, residuals[:, pair]))
        residuals[:, pair] -= rotate(axes, offset)
    return residuals


def _smooth_residuals(
    residuals: np.ndarray, confidence: np.ndarray, fps: float, settings: KeypointFitSettings
) -> tuple[np.ndarray, np.ndarray]:
    """`residuals` (T, 12, 2) averaged over nearby frames, with outliers weighted down, and their variances (T, 12)."""
    width = settings.smoothing_seconds * fps
    medians = median_filter(residuals, int(3 * width) | 1, axes=0, mode="mirror")
    weights = confidence**2 / (1 + (np.linalg.norm(residuals - medians, axis=-1) / settings.outlier_distance) ** 4)
    total, weight = (gaussian_filter1d(values, width, axis=0) for values in (residuals * weights[..., None], weights))
    weight = np.maximum(weight, 1e-6)
    # A Gaussian averages 2 sqrt(pi) samples for each frame of its width. Faster clips add no independent ones.
    samples = weight * 3.5 * settings.smoothing_seconds * NATIVE_FPS
    return total / weight[..., None], settings.keypoint_bias**2 + settings.keypoint_jitter**2 / samples


def _compute_jacobian(joints: np.ndarray, rotations: np.ndarray, image_axes: np.ndarray) -> np.ndarray:
    """(T, 24, 66) of the keypoints' joints along the image's two axes, by each joint's rotation about its own axes."""
    arms = (joints[:, KEYPOINT_JOINTS, None] - joints[:, None]) * _MOVES_KEYPOINT[..., None]
    levers = np.cross(arms[:, :, None], image_axes[:, None, :, None])
    return np.einsum("tkvji,tjia->tkvja", levers, rotations).reshape(len(joints), -1, 3 * JOINT_COUNT)


def _solve_corrections(
    jacobian: np.ndarray,
    residuals: np.ndarray,
    variances: np.ndarray,
    pose_errors: np.ndarray,
    corrections: np.ndarray,
    settings: KeypointFitSettings,
) -> np.ndarray:
    """One Gauss-Newton step from `corrections` (T, 22, 3), in the form of an iterated Kalman update.

    With the prior's covariance P, the keypoints' R and the Jacobian J, the result is P J' (J P J' + R)^-1 times the
    innovation. R is inflated for a keypoint whose innovation is far beyond what P and R explain.
    """
    count = len(residuals)
    jacobian_by_prior = jacobian * pose_errors.reshape(count, 1, -1) ** 2
    shared_shift = settings.position_error**2 * np.tile(np.eye(2), (len(KEYPOINT_JOINTS),) * 2)
    predicted = jacobian_by_prior @ transpose(jacobian) + shared_shift
    innovation = residuals + rotate(jacobian, corrections.reshape(count, -1)).reshape(residuals.shape)
    expected = np.einsum("tii->ti", predicted).reshape(residuals.shape) + variances[..., None]
    squared_sigmas = (innovation**2 / expected).sum(-1)
    noise = variances * (1 + (squared_sigmas / settings.outlier_sigmas**2) ** 3)
    system = predicted + noise.repeat(2, axis=1)[..., None] * np.eye(predicted.shape[1])
    solved = np.linalg.solve(system, innovation.reshape(count, -1, 1))
    return (transpose(jacobian_by_prior) @ solved).reshape(corrections.shape)
