"""The inputs of the denoiser and the flaw detector. None depends on the body's position or heading.

Both feature functions are `tcn.FeatureFunction`s. Their bare numbers bring each feature to about unit size, and the
shipped weights depend on them.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...core.motion.kinematics import compute_joint_positions, local_to_pelvis_frame
from ...core.motion.rotations import transpose
from ...core.motion.skeleton import JOINT

_LIMBS = [JOINT[f"{side}_{name}"] for name in ("foot", "ankle", "wrist", "knee", "elbow") for side in ("left", "right")]
_NOISE_LEVEL_FRAMES = 31
_BUMP_REACHES = (3, 7)
_REVERSAL_REACHES = (1, 2, 3, 5, 7)
"""Frames."""
_MEDIAN_SIXTH_DIFFERENCE = 20.5
"""The median absolute sixth difference of white noise with unit variance."""


def compute_pose_features(rotations: np.ndarray, root: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For the denoiser: the pose, its velocities and accelerations, and the level of jitter."""
    pelvis = rotations[:, :, 0]
    limbs = compute_joint_positions(local_to_pelvis_frame(rotations), offsets[:, None])[:, :, [*_LIMBS, JOINT["head"]]]
    in_world = limbs @ transpose(pelvis)
    heights = in_world[..., 2] - in_world[..., 2].min(-1, keepdims=True)
    velocities, accelerations, jerks = _compute_angular_derivatives(rotations)
    jitter = np.log(np.abs(jerks).mean((2, 3)) + 1e-3)
    root_velocity = np.gradient(root, axis=1)[:, :, None]
    return _concatenate(
        1.5 * (rotations[:, :, 1:, :, :2] - np.eye(3, 2, dtype=rotations.dtype)),
        np.arcsinh((velocities[:, 1:] + velocities[:, :-1]) / 0.1),
        np.arcsinh(accelerations / 0.04),
        2 * limbs,
        2 * pelvis[..., 2, :],
        np.tanh(heights / 0.1),
        np.arcsinh((np.gradient(in_world[:, :, :6], axis=1) + root_velocity) @ pelvis / 0.015) / 2,
        np.arcsinh(root_velocity @ pelvis / 0.02),
        np.arcsinh(np.gradient(root_velocity, axis=1) @ pelvis / 0.005) / 2,
        2 * (jitter + 4),
        2 * (uniform_filter1d(jitter, _NOISE_LEVEL_FRAMES, axis=1) + 4),
    )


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
    axial = steps[..., [2, 0, 1], [1, 2, 0]] - steps[..., [1, 2, 0], [2, 0, 1]]
    velocities = axial / np.sqrt(np.maximum(1 + np.einsum("...ii", steps), 1e-4))[..., None]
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
