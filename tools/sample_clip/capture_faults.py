"""Adds the typical errors of capture from one video to a clean motion."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from surefoot.core.motion.motion import Motion
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT_COUNT
from surefoot.core.scene.body import Body

_UP = np.array([0.0, 0.0, 1.0])
_TILT_DEG = 2.5
_PATH_SCALE = 1.15
"""Depth is guessed, so the path does not match the steps and the feet slide."""
_JUMP_KEPT = 0.5
_FLOAT, _LANDING_STEP = 0.06, 0.1
"""Metres above the floor throughout, and gained in each jump; the latter fades over `_FADE_SECONDS`."""
_FADE_SECONDS = 4.0


def add_capture_faults(motion: Motion, seed: int = 0) -> Motion:
    """Adds floating, drift, foot sliding, tilt, jitter and jumps of the wrong height."""
    random, frames = np.random.default_rng(seed), len(motion)

    def noise(size: float, seconds: float, *shape: int) -> np.ndarray:
        """Smooth noise of standard deviation `size`, which changes over about `seconds`."""
        width = seconds * motion.fps
        margin = int(4 * width) + 1
        white = random.normal(size=(frames + 2 * margin, *shape))
        return size * np.sqrt(2 * np.sqrt(np.pi) * width) * gaussian_filter1d(white, width, axis=0)[margin:-margin]

    body = Body(motion.skeleton)
    clearance = np.maximum(body.heights(body.points(motion)).min(1), 0)
    fading = np.exp(-np.arange(frames) / (_FADE_SECONDS * motion.fps))
    steps = _LANDING_STEP * np.convolve(clearance > 0.02, fading)[:frames] / (0.45 * motion.fps)
    root = motion.root + (_PATH_SCALE - 1) * (motion.root - motion.root[0]) * (1 - _UP)
    root += np.outer(_FLOAT + steps - (1 - _JUMP_KEPT) * clearance, _UP)
    root += noise(0.035, 0.7, 3) + noise(0.002, 0.02, 3)
    pose_errors = noise(np.radians(1.2), 0.4, JOINT_COUNT, 3) + noise(np.radians(0.35), 0.02, JOINT_COUNT, 3)
    captured = replace(motion, root=root, rotations=motion.rotations @ rotvec_to_matrix(pose_errors))

    direction = random.uniform(0, 2 * np.pi)
    return captured.turned(
        rotvec_to_matrix(np.radians(_TILT_DEG) * np.array([np.cos(direction), np.sin(direction), 0]))
    )
