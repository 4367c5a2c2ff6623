"""Draw the pose toward its keypoints, as far as each is surer than the pose."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from ...core.motion.footage import Footage
from ...core.motion.motion import Motion
from ...core.motion.rotations import rotate, rotvec_to_matrix, transpose
from ...core.motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT, JOINT_NAMES
from .keypoints import HIPS, KEYPOINT_JOINTS, SHOULDERS, compute_keypoint_residuals, read_confidence

SOUND_ERROR, REGENERATED_ERROR = np.radians(1.8), np.radians(9)
"""Of each joint, about each axis."""
PLACE_ERROR = 0.015
"""Metres, of the whole body across the view. It is allowed for and not corrected: the physics decides the path."""
KEYPOINT_JITTER, KEYPOINT_BIAS = 0.022, 0.008
"""Metres: the part of a keypoint's error that frames average out, and the part that they do not."""
WILD = 0.05
"""Metres from its neighbours in time at which a keypoint counts half."""
SMOOTHING_SECONDS = 0.06
_STEPS = 2
_FRAMES_AT_ONCE = 1000
_FREEDOM = {"knee": (1, 0.4, 0.4), "elbow": (0.6, 1, 0.6), "collar": (0.7,) * 3}
_AXIS_FREEDOM = np.array([_FREEDOM.get(name.split("_")[-1], (1, 1, 1)) for name in JOINT_NAMES])
_CARRIES = (ANCESTRY - np.eye(JOINT_COUNT))[KEYPOINT_JOINTS]
_SOCKETS = {JOINT["spine3"]: SHOULDERS, JOINT["pelvis"]: HIPS}


def fit_keypoints(motion: Motion, footage: Footage, regenerated: np.ndarray) -> Motion:
    """`regenerated` (T, 22) is from 0, for a captured joint, to 1 for one far from any."""
    size, view = motion.skeleton.size, footage.world_to_camera[:, :2, :3]
    spreads = (SOUND_ERROR + (REGENERATED_ERROR - SOUND_ERROR) * regenerated)[..., None] * _AXIS_FREEDOM
    turns, result = np.zeros((len(motion), JOINT_COUNT, 3)), motion
    for _ in range(_STEPS):
        joints, rotations = result.in_world()
        off = _without_socket_offsets(
            compute_keypoint_residuals(footage, joints) / size, rotations, view, read_confidence(footage)
        )
        off, variances = _steadied(off @ transpose(view), read_confidence(footage), motion.fps)
        for start in range(0, len(motion), _FRAMES_AT_ONCE):
            rows = slice(start, start + _FRAMES_AT_ONCE)
            jacobian = _jacobian(joints[rows] / size, rotations[rows], view[rows])
            turns[rows] = _likeliest(jacobian, off[rows], variances[rows], spreads[rows], turns[rows])
        turns = gaussian_filter1d(turns, SMOOTHING_SECONDS * motion.fps / 2, axis=0, mode="nearest")
        result = replace(motion, rotations=motion.rotations @ rotvec_to_matrix(turns))
    return result


def _without_socket_offsets(
    off: np.ndarray, rotations: np.ndarray, view: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """People mark hips and shoulders elsewhere than a skeleton has them, alike on both sides. That is no error."""
    off = off.copy()
    for joint, pair in _SOCKETS.items():
        axes = (transpose(view) @ view @ rotations[:, joint])[:, None] * np.array([[1, 1, 1], [-1, 1, 1]])[:, None]
        weighted = axes * weights[:, pair, None, None]
        normal = np.einsum("tkij,tkil->jl", weighted, axes) + (1 + 0.05 * len(off)) * np.eye(3)
        off[:, pair] -= rotate(axes, np.linalg.solve(normal, np.einsum("tkij,tki->j", weighted, off[:, pair])))
    return off


def _steadied(off: np.ndarray, weights: np.ndarray, fps: float) -> tuple[np.ndarray, np.ndarray]:
    """The misses (T, 12, 2) averaged over nearby frames, less the wild ones, and their variances (T, 12)."""
    frames = SMOOTHING_SECONDS * fps
    wildness = np.linalg.norm(off - median_filter(off, int(3 * frames) | 1, axes=0, mode="mirror"), axis=-1) / WILD
    weights = weights**2 / (1 + wildness**4)
    total, count = (gaussian_filter1d(values, frames, axis=0) for values in (off * weights[..., None], weights))
    count = np.maximum(count, 1e-6)
    return total / count[..., None], KEYPOINT_BIAS**2 + KEYPOINT_JITTER**2 / (count * 3.5 * SMOOTHING_SECONDS * 30)


def _jacobian(joints: np.ndarray, rotations: np.ndarray, view: np.ndarray) -> np.ndarray:
    """(T, 24, 66) of the sighted joints across the view, by each joint's turn about its own axes."""
    arms = (joints[:, KEYPOINT_JOINTS, None] - joints[:, None]) * _CARRIES[..., None]
    levers = np.cross(arms[:, :, None], view[:, None, :, None])
    return np.einsum("tkvji,tjia->tkvja", levers, rotations).reshape(len(joints), -1, 3 * JOINT_COUNT)


def _likeliest(
    jacobian: np.ndarray, off: np.ndarray, variances: np.ndarray, spreads: np.ndarray, turns: np.ndarray
) -> np.ndarray:
    """One Gauss-Newton step from `turns`. A keypoint far beyond what both errors allow is taken to be wrong."""
    count = len(off)
    gains = jacobian * spreads.reshape(count, 1, -1) ** 2
    expected = gains @ transpose(jacobian) + PLACE_ERROR**2 * np.tile(np.eye(2), (len(KEYPOINT_JOINTS),) * 2)
    wanted = off + rotate(jacobian, turns.reshape(count, -1)).reshape(off.shape)
    surprise = (wanted**2 / (np.einsum("tii->ti", expected).reshape(off.shape) + variances[..., None])).sum(-1)
    noise = variances * (1 + (surprise / 9) ** 3)
    system = expected + noise.repeat(2, axis=1)[..., None] * np.eye(expected.shape[1])
    return (transpose(gains) @ np.linalg.solve(system, wanted.reshape(count, -1, 1))).reshape(turns.shape)
