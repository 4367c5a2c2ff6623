"""Take pose noise out of every frame, by what real motion looks like."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.motion.rotations import rotvec_to_matrix
from ...core.motion.skeleton import JOINT_COUNT
from .features import compute_pose_features, estimate_jitter_degrees
from .network_rate import NetworkRate
from .tcn import run_on_motion

ERROR_SCALE = 0.03
"""Radians for each unit of the network's output."""
JITTER_DEG = (0.1, 0.19)
"""From a capture that is taken at its word to one that is polished in full."""
SMOOTHING_FRAMES = 1.5
"""Of the correction, which would otherwise blunt strikes. Jitter itself is left to the physics."""


def denoise_pose(motion: Motion) -> Motion:
    rate = NetworkRate.of(motion)
    sampled = rate.sampled(motion)
    if not (strength := np.interp(estimate_jitter_degrees(sampled.rotations), JITTER_DEG, [0, 1])):
        return motion
    errors = run_on_motion("polish", compute_pose_features, sampled).reshape(-1, JOINT_COUNT, 3)
    errors = strength * ERROR_SCALE * gaussian_filter1d(errors, SMOOTHING_FRAMES, axis=0, mode="nearest")
    return replace(motion, rotations=motion.rotations @ rotvec_to_matrix(-rate.spread(errors)))
