"""Rotations as keys in a bone's own mode, chosen so that nothing spins between two frames."""

import numpy as np
from mathutils import Euler, Quaternion

from ..core.motion.rotations import make_continuous, matrix_to_quaternion, quaternion_to_matrix, rotvec_to_matrix
from ..core.motion.transforms import normalise


def get_rotation_property(mode: str) -> str:
    return f"rotation_{mode.lower() if mode in ('QUATERNION', 'AXIS_ANGLE') else 'euler'}"


def from_rotation_mode(values: np.ndarray, mode: str) -> np.ndarray:
    """Rotation matrices (T, 3, 3) for the values (T, 3 or 4) of that mode's property."""
    if mode == "QUATERNION":
        return quaternion_to_matrix(np.where(values.any(1, keepdims=True), values, [0, 1, 0, 0]))  # as Blender does
    if mode == "AXIS_ANGLE":
        return rotvec_to_matrix(values[:, :1] * normalise(values[:, 1:]))
    first, second, third = (rotvec_to_matrix(values * np.eye(3)["XYZ".index(axis)]) for axis in mode)
    return third @ second @ first


def to_rotation_mode(rotations: np.ndarray, mode: str) -> tuple[str, np.ndarray]:
    """The property to key, and its values (T, 3 or 4) for `rotations` (T, 3, 3)."""
    quaternions = make_continuous(matrix_to_quaternion(rotations))
    quaternions *= np.copysign(1, quaternions[0, 0])
    if mode == "QUATERNION":
        return get_rotation_property(mode), quaternions
    return get_rotation_property(mode), _to_axis_angles(quaternions) if mode == "AXIS_ANGLE" else _to_eulers(
        quaternions, mode
    )


def _to_axis_angles(quaternions: np.ndarray) -> np.ndarray:
    sines = np.linalg.norm(quaternions[:, 1:], axis=1, keepdims=True)
    axes = np.where(sines > 1e-9, quaternions[:, 1:] / np.maximum(sines, 1e-9), [0, 1, 0])
    # Through no rotation the axis would reverse. Keep it, and let the angle change sign instead.
    steady = make_continuous(axes)
    angles = 2 * np.arctan2(sines[:, 0] * (steady * axes).sum(1), quaternions[:, 0])
    return np.column_stack([np.unwrap(angles), steady])


def _to_eulers(quaternions: np.ndarray, order: str) -> np.ndarray:
    eulers = [Euler((0, 0, 0), order)]
    for quaternion in quaternions.tolist():
        eulers.append(Quaternion(quaternion).to_euler(order, eulers[-1]))
    return np.array([euler[:] for euler in eulers[1:]])
