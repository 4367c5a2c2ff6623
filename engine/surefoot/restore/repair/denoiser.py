"""Remove pose noise from every frame, with a network that predicts each joint's rotation error."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.mirror import mirror_joints, mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.rotations import rotvec_to_matrix
from ...core.motion.skeleton import JOINT_COUNT
from ..side_by_side import map_side_by_side
from .features import compute_pose_features, estimate_jitter_degrees
from .network_rate import NetworkRate
from .settings import DenoiserSettings
from .tcn import run_on_motion

ERROR_SCALE = 0.03
"""Radians for each unit of the network's output."""


def denoise_pose(motion: Motion, settings: DenoiserSettings, scale: float = 1.0) -> Motion:
    """The correction is scaled by `scale` and by the clip's jitter, so a clean clip is returned as it is."""
    if not scale:
        return motion
    rate = NetworkRate.for_motion(motion)
    sampled = rate.motion_to_network(motion)
    jitter = estimate_jitter_degrees(sampled.rotations)
    if not (strength := np.interp(jitter, [settings.clean_jitter_degrees, settings.noisy_jitter_degrees], [0, 1])):
        return motion
    errors, mirrored = map_side_by_side(
        lambda each: run_on_motion("polish", compute_pose_features, each).reshape(-1, JOINT_COUNT, 3),
        (sampled, mirror_motion(sampled)),
    )
    errors = (errors - mirror_joints(mirrored)) / 2  # a rotation vector mirrors like a position, with the other sign
    errors = gaussian_filter1d(scale * strength * ERROR_SCALE * errors, settings.smoothing_frames, 0, mode="nearest")
    return replace(motion, rotations=motion.rotations @ rotvec_to_matrix(-rate.values_to_clip(errors)))
