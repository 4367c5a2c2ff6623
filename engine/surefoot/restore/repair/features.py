"""The inputs of the denoiser and the flaw detector. None depends on the body's position or heading.

Their bare numbers bring each feature to about unit size, and the shipped weights depend on them.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.kinematics import compute_joint_positions, local_to_pelvis_frame
from ...core.motion.rotations import transpose
from ...core.motion.skeleton import JOINT

ANCHORS = [JOINT[f"{side}_{name}"] for name in ("ankle", "foot", "knee", "wrist") for side in ("left", "right")]
ANCHORS += [JOINT["head"]]
"""The joints that are often still in the world."""
_LIMBS = [*ANCHORS, JOINT["left_elbow"], JOINT["right_elbow"]]
_TREND_WIDTHS = (2.5, 8)
_REST_REACH = 10
"""The denoiser's frames."""
_BUMP_REACHES = (3, 7)
_REVERSAL_REACHES = (1, 2, 3, 5, 7)
"""Frames."""
_MEDIAN_SIXTH_DIFFERENCE = 20.5
"""The median absolute sixth difference of white noise with unit variance."""


class DenoiserInputs(NamedTuple):
    """Arrays or tensors, with a row for each frame. Vectors are in the pelvis's frame.

    The last four may each be an error or a movement, and the network decides how much of each to take for error.
    """

    features: Any  # (..., F)
    pelvis: Any  # (..., 3, 3) in the world
    rotations: Any  # (..., 22, 3, 3)
    joints: Any  # (..., 22, 3)
    swings: Any  # (..., 2, 22, 3) each joint's turn from its short and its long trend, about its own axes
    turns: Any  # (..., anchors, 3) from the orientation in which the anchor rests
    shifts: Any  # (..., anchors, 3) from the place where it rests
    slopes: Any  # (..., anchors, 3) the turn from level


def compute_denoiser_inputs(rotations: np.ndarray, root: np.ndarray, offsets: np.ndarray) -> DenoiserInputs:
    """For rotations (B, T, 22, 3, 3), the root (B, T, 3) and offsets (B, 22, 3), of adults at the denoiser's rate."""
    pelvis, relative = rotations[:, :, 0], local_to_pelvis_frame(rotations)
    joints, up = compute_joint_positions(relative, offsets[:, None]), pelvis[:, :, None, 2]
    velocities = _compute_angular_velocities(rotations)
    angles = velocities[:, :-1].cumsum(1)
    swings = np.stack([angles - gaussian_filter1d(angles, each, 1, truncate=2) for each in _TREND_WIDTHS], axis=2)
    places = root[:, :, None] + joints[:, :, ANCHORS] @ transpose(pelvis)
    orientations = pelvis[:, :, None] @ relative[:, :, ANCHORS]
    turns, shifts, rest = _compare_with_rest(orientations, places)
    turns, shifts, slopes = turns @ pelvis, shifts @ pelvis, np.cross(up, relative[..., 1][:, :, ANCHORS])
    spins = _compute_angular_velocities(orientations)
    heights = (joints[:, :, _LIMBS] * up).sum(-1)
    heights -= heights.min(-1, keepdims=True)
    bearing = np.exp(-heights / 0.08)[:, :, None]
    lean = joints.mean(2, keepdims=True) - bearing @ joints[:, :, _LIMBS] / bearing.sum(-1, keepdims=True)
    root_velocity = np.gradient(root, axis=1)[:, :, None]
    features = _concatenate(
        1.5 * (rotations[:, :, 1:, :, :2] - np.eye(3, 2, dtype=rotations.dtype)),
        _compress(velocities[:, 1:] + velocities[:, :-1], 0.15),
        _compress(swings, 0.06),
        2 * joints[:, :, _LIMBS],
        2 * up,
        2 * _compress(heights, 0.08),
        _compress(turns, 0.03),
        _compress(shifts, 0.015),
        _compress(slopes, 0.15),
        np.log(rest),
        _compress(spins[:, 1:] + spins[:, :-1], 0.15),
        _compress(np.gradient(places, axis=1) @ pelvis, 0.03),
        2 * _compress(np.cross(up, lean), 0.1),
        _compress(root_velocity @ pelvis, 0.06),
        _compress(np.gradient(root_velocity, axis=1) @ pelvis, 0.02),
    )
    return DenoiserInputs(features, pelvis, relative, joints, 0.06 * np.tanh(swings / 0.06), turns, shifts, slopes)


def _compare_with_rest(orientations: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each anchor's turn and shift (B, T, anchors, 3) from its mean over nearby frames where it is much the same.

    That is a bilateral filter. The third array (B, T, anchors) counts those frames.
    """
    states = np.concatenate([orientations.reshape(*places.shape[:-1], 9) / 0.3, places / 0.08], axis=-1)
    states = np.ascontiguousarray(np.moveaxis(states, (1, 3), (0, 1)))
    sums, counts = np.zeros_like(states), np.ones_like(states[:, :1])
    for lag in range(1, min(_REST_REACH + 1, len(states))):
        steps = states[lag:] - states[:-lag]
        weights = np.maximum(1 - np.einsum("tcba,tcba->tba", steps, steps)[:, None] / 4, 0) ** 2
        steps *= weights
        sums[lag:] += steps
        sums[:-lag] -= steps
        counts[lag:] += weights
        counts[:-lag] += weights
    means = np.moveaxis(sums / counts, (0, 1), (1, 3))
    turns = 0.3 * means[..., :9].reshape(orientations.shape) @ transpose(orientations)
    return _extract_axial(turns) / 2, 0.08 * means[..., 9:], counts[:, 0].swapaxes(0, 1)


def _compress(values: np.ndarray, scale: float) -> np.ndarray:
    """Linear up to about `scale`, and within 2 of zero."""
    return 2 * values / (np.abs(values) + scale)


def _extract_axial(matrices: np.ndarray) -> np.ndarray:
    """A rotation's axis times twice the sine of its angle."""
    return matrices[..., [2, 0, 1], [1, 2, 0]] - matrices[..., [1, 2, 0], [2, 0, 1]]


def compute_change_features(rotations: np.ndarray, root: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For the flaw detector: only how the rotations change. A detector that sees poses takes rare ones for flaws."""
    velocities, accelerations, jerks = _compute_angular_derivatives(rotations)
    magnitudes = [_compute_norm(values) for values in (velocities[:, 1:], accelerations, jerks)]
    # A bump is how far an angle lies from the mean of its values some frames before and after.
    angles = velocities[:, :-1].cumsum(1)
    bumps = [np.abs(angles - (_shift(angles, -reach) + _shift(angles, reach)) / 2) for reach in _BUMP_REACHES]
    directions = velocities / (_compute_norm(velocities)[..., None] + 0.005)
    return _concatenate(
        *(np.log1p(magnitude / 0.03) - 1 for magnitude in magnitudes),
        *(np.log1p(bump / 0.06) for bump in bumps),
        # Quartiles over the joints tell a disturbance of the whole body from one fast limb.
        *(
            2 * np.log1p(np.sort(values.reshape(*values.shape[:2], -1))[..., :: values[0, 0].size // 4] / 0.02) - 2
            for values in (*magnitudes, *bumps)
        ),
        # When a capture tool loses the body, all joints turn away and then reverse along the same axes.
        *(
            3 * (_shift(directions[:, :-1], 1 - reach) * _shift(directions[:, 1:], reach - 1)).sum(-1).mean(-1)
            for reach in _REVERSAL_REACHES
        ),
    )


def estimate_jitter_degrees(rotations: np.ndarray) -> float:
    """The standard deviation of the white noise in `rotations` (T, 22, 3, 3), from their sixth differences.

    It is the tenth percentile over the joints' axes, because noise affects all of them and fast motion only some.
    """
    differences = np.abs(np.diff(_compute_angular_velocities(rotations[None])[0], 5, axis=0))
    if not len(differences):
        return 0.0
    return float(np.degrees(np.quantile(np.median(differences, axis=0), 0.1)) / _MEDIAN_SIXTH_DIFFERENCE)


def _compute_angular_velocities(rotations: np.ndarray) -> np.ndarray:
    """(B, T + 1, 22, 3) each joint's step into each frame and out of the last, as its axis times 2 sin(angle / 2)."""
    steps = transpose(rotations[:, :-1]) @ rotations[:, 1:]
    velocities = _extract_axial(steps) / np.sqrt(np.maximum(1 + np.einsum("...ii", steps), 1e-4))[..., None]
    return np.pad(velocities, [(0, 0), (1, 1), (0, 0), (0, 0)], mode="edge")


def _compute_angular_derivatives(rotations: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Velocities (B, T + 1, 22, 3), and accelerations and jerks (B, T, 22, 3), with a frame as the unit of time."""
    velocities = _compute_angular_velocities(rotations)
    accelerations = np.diff(velocities, axis=1)
    return velocities, accelerations, np.diff(accelerations, axis=1, prepend=accelerations[:, :1])


def _shift(values: np.ndarray, frames: int) -> np.ndarray:
    """`values` (B, T, ...) as they are `frames` later, held beyond the ends."""
    return values.take(np.arange(values.shape[1]) + frames, axis=1, mode="clip")


def _compute_norm(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def _concatenate(*features: np.ndarray) -> np.ndarray:
    return np.concatenate([feature.reshape(*feature.shape[:2], -1) for feature in features], axis=-1, dtype=np.float32)
