"""Forward kinematics for batches of windows, in the pelvis's axes."""

import numpy as np

from .skeleton import ANCESTRY, PARENTS


def local_to_pelvis_frame(rotations: np.ndarray) -> np.ndarray:
    """Local `rotations` (..., 22, 3, 3) chained from the pelvis down, without the pelvis's own."""
    pelvis_relative = rotations.copy()
    pelvis_relative[..., 0, :, :] = np.eye(3)
    for joint, parent in enumerate(PARENTS):
        if parent > 0:
            pelvis_relative[..., joint, :, :] = pelvis_relative[..., parent, :, :] @ rotations[..., joint, :, :]
    return pelvis_relative


def compute_bone_vectors(pelvis_relative: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(B, T, 22, 3) from each joint's parent to it, for `pelvis_relative` (B, T, 22, 3, 3) and skeletons (B, 22, 3)."""
    return (pelvis_relative[:, :, [0, *PARENTS[1:]]] @ offsets[:, None, :, :, None])[..., 0]


def compute_joint_positions(pelvis_relative: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return ANCESTRY.astype(pelvis_relative.dtype) @ compute_bone_vectors(pelvis_relative, offsets)
