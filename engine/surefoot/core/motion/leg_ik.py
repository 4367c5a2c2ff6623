"""Two-bone inverse kinematics: moves the feet of a motion, and bends its legs to follow."""

from dataclasses import replace

import numpy as np

from .motion import Motion
from .rotations import quaternion_to_matrix, rotate, rotvec_to_matrix, transpose
from .skeleton import JOINT
from .transforms import normalise

HIPS, KNEES, ANKLES = (np.array([JOINT[f"left_{part}"], JOINT[f"right_{part}"]]) for part in ("hip", "knee", "ankle"))
_HINGE = np.array([1.0, 0.0, 0.0])
_OVERSTRAIGHT_FADE = 0.15
"""Radians of added bend over which a knee's hyperextension fades out."""
_KNEE_FOLLOWS_FOOT = 0.7
"""The share of a foot's turn about the leg that the hip takes."""
_LONGEST = 0.992
"""The share of a straight leg's length that it may reach. Nearer to straight, the knee would snap."""


def _norm(vectors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors, axis=-1, keepdims=True)


def _locate_hips(motion: Motion) -> np.ndarray:
    return motion.root[:, None] + rotate(motion.rotations[:, :1], motion.skeleton.offsets[HIPS])


def _measure_legs(motion: Motion) -> np.ndarray:
    """(T, 2, 3) from hip to ankle, in the thigh's axes."""
    offsets = motion.skeleton.offsets
    return offsets[KNEES] + rotate(motion.rotations[:, KNEES], offsets[ANKLES])


def measure_pelvis_drop(motion: Motion, ankles: np.ndarray) -> np.ndarray:
    """(T,) metres that the pelvis must sink for both legs to reach `ankles` (T, 2, 3)."""
    offsets = motion.skeleton.offsets
    reach = np.maximum(_LONGEST * (_norm(offsets[KNEES]) + _norm(offsets[ANKLES])), _norm(_measure_legs(motion)))
    legs = _locate_hips(motion) - ankles
    height = np.sqrt(np.maximum(reach**2 - _norm(legs[..., :2]) ** 2, (reach / 2) ** 2))[..., 0]
    return np.maximum(legs[..., 2] - height, 0).max(1)


def smooth_peaks(values: np.ndarray, frames: int) -> np.ndarray:
    """A smooth curve that is nowhere under `values` (T,). A peak affects it for twice `frames` on either side."""
    window = np.hanning(2 * frames + 3)[1:-1]
    padded = np.pad(values, 2 * frames, mode="edge")
    widened = np.lib.stride_tricks.sliding_window_view(padded, len(window)).max(1)
    return np.convolve(widened, window / window.sum(), mode="valid")


def solve_leg_ik(motion: Motion, ankles: np.ndarray, feet: np.ndarray) -> Motion:
    """`motion` with its ankles at `ankles` (T, 2, 3) and its feet turned to `feet` (T, 2, 3, 3), in the world.

    Given the motion's own ankles and feet, it changes nothing.
    """
    rotations, pelvis = motion.rotations.copy(), motion.rotations[:, :1]
    thigh, own = motion.skeleton.offsets[KNEES], _measure_legs(motion)
    shin, wanted = own - thigh, ankles - _locate_hips(motion)

    # The law of cosines, in the hinge's plane.
    upper, lower = thigh[:, 1] + 1j * thigh[:, 2], shin[..., 1] + 1j * shin[..., 2]
    in_plane = (wanted**2).sum(-1) - own[..., 0] ** 2
    bend = np.arccos(np.clip((in_plane - abs(upper) ** 2 - abs(lower) ** 2) / (2 * abs(upper * lower)), -1, 1))
    old_bend = np.angle(lower / upper)
    bend += (old_bend - abs(old_bend)) * np.exp(-abs(bend - abs(old_bend)) / _OVERSTRAIGHT_FADE)
    hinge = rotvec_to_matrix((bend - old_bend)[..., None] * _HINGE)

    thighs, along = pelvis @ rotations[:, HIPS], normalise(wanted)
    turn = feet @ transpose(thighs @ rotations[:, KNEES] @ rotations[:, ANKLES])
    yaw = np.arctan2(turn[..., 1, 0] - turn[..., 0, 1], turn[..., 0, 0] + turn[..., 1, 1])
    start = normalise(rotate(thighs, thigh + rotate(hinge, shin)))
    swing = np.concatenate([1 + 1e-9 + (start * along).sum(-1, keepdims=True), np.cross(start, along)], axis=-1)
    twist = rotvec_to_matrix((_KNEE_FOLLOWS_FOOT * yaw * along[..., 2])[..., None] * along)
    thighs = twist @ quaternion_to_matrix(swing) @ thighs

    rotations[:, HIPS] = transpose(pelvis) @ thighs
    rotations[:, KNEES] = hinge @ rotations[:, KNEES]
    rotations[:, ANKLES] = transpose(thighs @ rotations[:, KNEES]) @ feet
    return replace(motion, rotations=rotations)
