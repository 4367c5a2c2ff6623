"""An adaptive low-pass filter that removes jitter and keeps sharp strikes."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...core.motion.motion import Motion
from ...core.motion.rotations import make_continuous, matrix_to_quaternion, quaternion_to_matrix

CALM_CUTOFF_HZ, FAST_CUTOFF_HZ = 4.0, 9.0
FAST_TURN = 6.0
"""rad/s at which a joint's cutoff is half way from calm to fast."""
PATH_CUTOFF_HZ = 6.0
_JERK = np.array([-1.0, 3.0, -3.0, 1.0])


def low_pass(values: np.ndarray, cutoff_hz: np.ndarray | float, fps: float) -> np.ndarray:
    """The curves (T, K) nearest to `values` with little jerk. The cutoff can differ from frame to frame."""
    count = len(values) - 3
    half_angle = np.minimum(np.pi * np.broadcast_to(cutoff_hz, len(values))[1:-2] / fps, np.pi / 2)
    stiffness = (2 * np.sin(half_angle)) ** -6.0
    band = np.zeros((4, len(values)))
    band[0] = 1
    for i in range(4):
        for j in range(i, 4):
            band[j - i, i : i + count] += stiffness * _JERK[i] * _JERK[j]
    return solveh_banded(band, values, lower=True)


def smooth_motion(motion: Motion) -> Motion:
    """Each joint is smoothed less while it turns fast."""
    quaternions = make_continuous(matrix_to_quaternion(motion.rotations))
    steady = gaussian_filter1d(quaternions, motion.fps / 30, axis=0, mode="nearest")
    turning = 2 * np.linalg.norm(np.gradient(steady, axis=0), axis=-1) * motion.fps
    turning = gaussian_filter1d(maximum_filter1d(turning, 5, axis=0), 1.5, axis=0)
    cutoffs = CALM_CUTOFF_HZ + (FAST_CUTOFF_HZ - CALM_CUTOFF_HZ) * turning**2 / (turning**2 + FAST_TURN**2)
    smooth = [low_pass(quaternions[:, joint], cutoff, motion.fps) for joint, cutoff in enumerate(cutoffs.T)]
    return replace(
        motion,
        rotations=quaternion_to_matrix(np.stack(smooth, axis=1)),
        root=low_pass(motion.root, PATH_CUTOFF_HZ, motion.fps),
    )
