"""A motion between its frames."""

import numpy as np
from scipy.interpolate import CubicSpline

from .motion import Motion
from .rotations import make_continuous, matrix_to_quaternion, quaternion_to_matrix


def sample_motion(motion: Motion, frames: np.ndarray, fps: float) -> Motion:
    """The poses at fractional `frames`, as a clip that plays at `fps`. Accelerations are continuous."""
    keys = np.arange(len(motion))
    quaternions = make_continuous(matrix_to_quaternion(motion.rotations))
    rotations = quaternion_to_matrix(CubicSpline(keys, quaternions, bc_type="natural")(frames))
    return Motion(rotations, CubicSpline(keys, motion.root, bc_type="natural")(frames), fps, motion.skeleton)


def sample_linearly(values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Rows of `values` (T, ...) at fractional `frames`, held beyond the ends."""
    frames = np.clip(frames, 0, len(values) - 1)
    before = np.minimum(frames.astype(int), len(values) - 2)
    share = (frames - before).reshape(-1, *[1] * (values.ndim - 1))
    return values[before] * (1 - share) + values[before + 1] * share
