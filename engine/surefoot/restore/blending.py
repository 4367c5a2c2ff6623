"""Mixing one version of a motion into another."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..core.motion.motion import Motion
from ..core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ..core.motion.skeleton import JOINT


def copy_joints(motion: Motion, source: Motion, names: Iterable[str]) -> Motion:
    """`motion` with the local rotations of the named joints taken from `source`."""
    rotations, joints = motion.rotations.copy(), [JOINT[name] for name in names]
    rotations[:, joints] = source.rotations[:, joints]
    return replace(motion, rotations=rotations)


def blend_difference(motion: Motion, start: Motion, end: Motion, weights: np.ndarray) -> Motion:
    """Additive blending: `motion` plus `weights` (T,) times `end` minus `start`. Those two have T frames, or one."""
    turns = matrix_to_rotvec(transpose(start.rotations) @ end.rotations)
    rotations = motion.rotations @ rotvec_to_matrix(weights[:, None, None] * turns)
    return replace(motion, rotations=rotations, root=motion.root + weights[:, None] * (end.root - start.root))


def remove_slow_errors(motion: Motion, target: Motion, seconds: float) -> Motion:
    """`motion` without the part of its joints' errors from `target` that is left after smoothing over `seconds`."""
    errors = matrix_to_rotvec(transpose(target.rotations) @ motion.rotations)
    slow = gaussian_filter1d(errors, seconds * motion.fps, axis=0, mode="nearest")
    return replace(motion, rotations=motion.rotations @ rotvec_to_matrix(-slow))
