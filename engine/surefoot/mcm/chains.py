"""Forward kinematics for batches of windows, in the pelvis's axes."""

import numpy as np

from ..core.motion.skeleton import ANCESTRY, PARENTS


def about_pelvis(rotations: np.ndarray) -> np.ndarray:
    """Local `rotations` (..., 22, 3, 3) chained from the pelvis down, without the pelvis's own."""
    chained = rotations.copy()
    chained[..., 0, :, :] = np.eye(3)
    for joint, parent in enumerate(PARENTS):
        if parent > 0:
            chained[..., joint, :, :] = chained[..., parent, :, :] @ rotations[..., joint, :, :]
    return chained


def bones_about_pelvis(chained: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(B, T, 22, 3) from each joint's parent to it, for `chained` (B, T, 22, 3, 3) and skeletons (B, 22, 3)."""
    return (chained[:, :, [0, *PARENTS[1:]]] @ offsets[:, None, :, :, None])[..., 0]


def joints_about_pelvis(chained: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return ANCESTRY.astype(chained.dtype) @ bones_about_pelvis(chained, offsets)
