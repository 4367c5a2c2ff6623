"""How far off the in-betweener's result is likely to be. That weighs it against keypoints and masks."""

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter1d

from ....core.motion.motion import Motion
from ....core.motion.resampling import NATIVE_FPS
from ..parts import PART_OF_JOINT

_SPEED_SECONDS = 0.3
_LEAST_SPEED = 0.004
_MOST_UNCERTAINTY = 1.25


def estimate_uncertainty(motion: Motion, hidden: np.ndarray) -> np.ndarray:
    """(T, 22) 0 where a joint was captured, and about 1 deep inside a fast span that `hidden` (T, parts) marks.

    The power law was fitted to the errors in regenerated spans, and the shipped `error_factor` is relative to it.
    """
    if not hidden.any():
        return np.zeros(motion.rotations.shape[:2])
    pace = motion.fps / NATIVE_FPS
    frames_to_known = np.stack([distance_transform_edt(np.pad(column, 1))[1:-1] for column in hidden.T], axis=1) / pace
    speeds = pace * np.linalg.norm(np.diff(motion.rotations, axis=0, prepend=motion.rotations[:1]), axis=(2, 3))
    speeds = gaussian_filter1d(speeds, _SPEED_SECONDS * motion.fps, axis=0) + _LEAST_SPEED
    growth = 2.5 * frames_to_known[:, PART_OF_JOINT] ** 0.85 * speeds**0.65 * speeds.mean(1, keepdims=True) ** 0.5
    return _MOST_UNCERTAINTY * np.tanh(growth / _MOST_UNCERTAINTY)
