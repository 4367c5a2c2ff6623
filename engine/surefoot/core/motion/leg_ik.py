"""Two-bone inverse kinematics: moves the feet of a motion, and bends its legs to follow."""

from dataclasses import replace

import numpy as np

from .motion import Motion
from .rotations import cross_matrix, quaternion_to_matrix, rotate, rotvec_to_matrix, transpose
from .skeleton import JOINT
from .vectors import cross, norm, normalise

HIPS, KNEES, ANKLES = (np.array([JOINT[f"left_{part}"], JOINT[f"right_{part}"]]) for part in ("hip", "knee", "ankle"))
_HIPS, _KNEES, _ANKLES = (slice(left, right + 1) for left, right in (HIPS, KNEES, ANKLES))
_ALONG_HINGE, _ACROSS_HINGE, _ROUND_HINGE = np.diag([1.0, 0, 0]), np.diag([0.0, 1, 1]), cross_matrix(np.eye(3)[0])
"""The terms of Rodrigues' formula for a knee, which turns about x."""
_OVERSTRAIGHT_FADE = 0.15
"""Radians of added bend over which a knee's hyperextension fades out."""
_KNEE_FOLLOWS_FOOT = 0.7
"""The share of a foot's turn about the leg that the hip takes."""
_LONGEST = 0.992
"""The share of a straight leg's length that it may reach. Nearer to straight, the knee would snap."""


class Legs:
    """The legs of poses with any batch axes: local `rotations` (..., 22, 3, 3) and a `root` (..., 3).

    `ankles` (..., 2, 3) and `feet` (..., 2, 3, 3) are where they are wanted, in the world.
    """

    def __init__(self, rotations: np.ndarray, root: np.ndarray, offsets: np.ndarray) -> None:
        self._rotations, self._thigh = rotations, offsets[_KNEES]
        self._hips = root[..., None, :] + rotate(rotations[..., :1, :, :], offsets[_HIPS])
        self._shin = rotate(rotations[..., _KNEES, :, :], offsets[_ANKLES])
        self._span = self._thigh + self._shin
        """From hip to ankle, in the thigh's axes, as the shin is."""

    def measure_drop(self, ankles: np.ndarray) -> np.ndarray:
        """(...,) metres that the pelvis must sink for both legs to reach."""
        squared_reach = np.maximum(_LONGEST * (norm(self._thigh) + norm(self._shin)), norm(self._span)) ** 2
        legs = self._hips - ankles
        height = np.sqrt(np.maximum(squared_reach - norm(legs[..., :2]) ** 2, 0.25 * squared_reach))
        return np.maximum.reduce(legs[..., 2] - height[..., 0], -1, initial=0.0)

    def reach(self, ankles: np.ndarray, feet: np.ndarray) -> np.ndarray:
        """The rotations with the legs bent. Given the pose's own ankles and feet, it changes nothing."""
        rotations, thigh, shin, wanted = self._rotations.copy(), self._thigh, self._shin, ankles - self._hips
        pelvis = rotations[..., :1, :, :]
        hip, knee, ankle = (rotations[..., joints, :, :] for joints in (_HIPS, _KNEES, _ANKLES))

        # The law of cosines, in the hinge's plane.
        upper, lower, distance = thigh[:, 1:2] + 1j * thigh[:, 2:], shin[..., 1:2] + 1j * shin[..., 2:], norm(wanted)
        product = lower * upper.conj()
        stretch = (distance**2 - norm(self._span) ** 2) / 2.0
        bend = np.arccos(np.minimum(np.maximum((stretch + product.real) / abs(product), -1.0), 1.0))
        old_bend = np.arctan2(product.imag, product.real)
        bend += (old_bend - (folded := abs(old_bend))) * np.exp(abs(bend - folded) / -_OVERSTRAIGHT_FADE)
        added = (bend - old_bend)[..., None]
        hinge = _ALONG_HINGE + np.cos(added) * _ACROSS_HINGE + np.sin(added) * _ROUND_HINGE

        thighs, along = pelvis @ hip, wanted / distance
        turn = feet @ transpose(thighs @ knee @ ankle)
        yaw = np.arctan2(turn[..., 1, :1] - turn[..., 0, 1:2], turn[..., 0, :1] + turn[..., 1, 1:2])
        start = normalise(rotate(thighs, thigh + rotate(hinge, shin)))
        swing = np.concatenate([1 + 1e-9 + (start * along).sum(-1, keepdims=True), cross(start, along)], axis=-1)
        twist = rotvec_to_matrix(_KNEE_FOLLOWS_FOOT * yaw * along[..., 2:] * along)
        thighs = twist @ quaternion_to_matrix(swing) @ thighs

        hip[:], knee[:] = transpose(pelvis) @ thighs, hinge @ knee
        ankle[:] = transpose(thighs @ knee) @ feet
        return rotations


def measure_pelvis_drop(motion: Motion, ankles: np.ndarray) -> np.ndarray:
    """(T,) metres that the pelvis must sink for both legs to reach `ankles` (T, 2, 3)."""
    return Legs(motion.rotations, motion.root, motion.skeleton.offsets).measure_drop(ankles)


def smooth_peaks(values: np.ndarray, frames: int) -> np.ndarray:
    """A smooth curve that is nowhere under `values` (T,). A peak affects it for twice `frames` on either side."""
    window = np.hanning(2 * frames + 3)[1:-1]
    padded = np.pad(values, 2 * frames, mode="edge")
    widened = np.lib.stride_tricks.sliding_window_view(padded, len(window)).max(1)
    return np.convolve(widened, window / window.sum(), mode="valid")


def solve_leg_ik(motion: Motion, ankles: np.ndarray, feet: np.ndarray) -> Motion:
    """`motion` with its ankles at `ankles` (T, 2, 3) and its feet turned to `feet` (T, 2, 3, 3), in the world."""
    return replace(motion, rotations=Legs(motion.rotations, motion.root, motion.skeleton.offsets).reach(ankles, feet))
