"""Take pose noise out of every frame, by what real motion looks like."""

from dataclasses import replace

from scipy.ndimage import gaussian_filter1d

from ..core.motion.motion import Motion
from ..core.motion.rotations import rotvec_to_matrix
from ..core.motion.skeleton import JOINT_COUNT
from .features import pose_features
from .motion_network import run_network
from .rate import NetworkRate

ERROR_SCALE = 0.03
"""Radians for each unit of the network's output."""


def polished(motion: Motion) -> Motion:
    rate = NetworkRate.of(motion)
    errors = ERROR_SCALE * run_network("polish", pose_features, rate.sampled(motion)).reshape(-1, JOINT_COUNT, 3)
    if rate.step != 1:  # one frame's jitter says nothing of the frames between
        errors = gaussian_filter1d(errors, 1.5, axis=0, mode="nearest")
    return replace(motion, rotations=motion.rotations @ rotvec_to_matrix(-rate.spread(errors)))
