"""Rotations as keys in a bone's own mode, chosen so that nothing spins between two frames."""

import numpy as np
from mathutils import Euler, Quaternion

from ..core.motion.rotations import continuous_quaternions, matrix_to_quaternion


def in_rotation_mode(rotations: np.ndarray, mode: str) -> tuple[str, np.ndarray]:
    """The property to key, and its values (T, 3 or 4) for `rotations` (T, 3, 3)."""
    quaternions = continuous_quaternions(matrix_to_quaternion(rotations))
    quaternions *= np.copysign(1, quaternions[0, 0])
    if mode == "QUATERNION":
        return "rotation_quaternion", quaternions
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle", _axis_angles(quaternions)
    return "rotation_euler", _eulers(quaternions, mode)


def _axis_angles(quaternions: np.ndarray) -> np.ndarray:
    sines = np.linalg.norm(quaternions[:, 1:], axis=1, keepdims=True)
    axes = np.where(sines > 1e-9, quaternions[:, 1:] / np.maximum(sines, 1e-9), [0, 1, 0])
    # Through no rotation the axis would reverse. Keep it, and let the angle change sign instead.
    steady = continuous_quaternions(axes)
    angles = 2 * np.arctan2(sines[:, 0] * (steady * axes).sum(1), quaternions[:, 0])
    return np.column_stack([np.unwrap(angles), steady])


def _eulers(quaternions: np.ndarray, order: str) -> np.ndarray:
    eulers = [Euler((0, 0, 0), order)]
    for quaternion in quaternions.tolist():
        eulers.append(Quaternion(quaternion).to_euler(order, eulers[-1]))
    return np.array([euler[:] for euler in eulers[1:]])
