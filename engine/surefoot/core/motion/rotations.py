"""Batched rotations. Matrices are (..., 3, 3), rotation vectors (..., 3) and quaternions (..., 4) as w, x, y, z."""

import numpy as np

from .vectors import FEW_NUMBERS, norm

Y_UP_TO_Z_UP = np.array([[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]])
"""Turns a Y-up world into a Z-up one; as a root rotation it stands the rest pose up, facing -Y."""
_CACHED_NUMBERS = 100_000
"""A long clip converts twice as fast in parts of this size, whose many temporaries stay in the processor's cache."""


def transpose(matrices: np.ndarray) -> np.ndarray:
    return matrices.swapaxes(-1, -2)


def rotate(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    if vectors.size <= FEW_NUMBERS and matrices.size <= 3 * FEW_NUMBERS:
        return (matrices @ vectors[..., None])[..., 0]
    return np.einsum("...ij,...j->...i", matrices, vectors)


def cross_matrix(vectors: np.ndarray) -> np.ndarray:
    """The matrices K for which K @ b is `vectors` x b."""
    matrices = np.zeros((*vectors.shape, 3), vectors.dtype)
    for row, column, axis in ((2, 1, 0), (0, 2, 1), (1, 0, 2)):
        matrices[..., row, column] = vectors[..., axis]
        matrices[..., column, row] = -vectors[..., axis]
    return matrices


def rotvec_to_quaternion(rotvecs: np.ndarray) -> np.ndarray:
    angles = norm(rotvecs)
    halves = 0.5 * angles
    return np.concatenate([np.cos(halves), rotvecs * (np.sin(halves) / angles)], axis=-1)


def quaternion_to_rotvec(quaternions: np.ndarray) -> np.ndarray:
    """The shorter way round, so no vector is longer than pi."""
    w, vector = quaternions[..., :1], quaternions[..., 1:]
    sine = norm(vector)
    return vector * np.copysign(2 * np.arctan2(sine, np.abs(w)) / sine, w)


def _build_products_to_matrix() -> np.ndarray:
    """(16, 9): a unit quaternion's matrix is the identity, plus this map of the products of its components."""
    table = np.zeros((4, 4, 3, 3))
    table[0, 1:] = table[1:, 0] = cross_matrix(np.eye(3))
    for i, j in np.ndindex(3, 3):
        table[i + 1, j + 1, i, j] += 1
        table[i + 1, j + 1, j, i] += 1
        table[i + 1, j + 1] -= 2 * (i == j) * np.eye(3)
    return table.reshape(16, 9)


# The entries of these tables are small whole numbers, so single precision is exact, and keeps that of the input.
_TO_MATRIX = (_build_products_to_matrix() + np.outer(np.eye(4), np.eye(3))).astype("f4")
"""(16, 9) from the products of a quaternion's components to its matrix, times its squared length."""
_TO_PRODUCTS = np.ascontiguousarray(_TO_MATRIX.T)
"""(9, 16) the inverse. It gives four times the products, less the identity."""
_TO_AXIS_AND_TRACE = np.ascontiguousarray(_TO_PRODUCTS[:, [1, 2, 3, 0]])
_IDENTITY = np.eye(4, dtype="f4").ravel()


def _expand_quaternions(quaternions: np.ndarray) -> np.ndarray:
    """Each one's matrix, times its squared length."""
    products = (quaternions[..., None] * quaternions[..., None, :]).reshape(-1, 16)
    return products.dot(_TO_MATRIX).reshape(*quaternions.shape[:-1], 3, 3)


def quaternion_to_matrix(quaternions: np.ndarray) -> np.ndarray:
    """The quaternions need not have unit length."""
    return _expand_quaternions(quaternions / np.sqrt(np.add.reduce(quaternions * quaternions, -1, keepdims=True)))


def matrix_to_quaternion(matrices: np.ndarray) -> np.ndarray:
    """Unit quaternions of either sign."""
    products = matrices.reshape(-1, 9).dot(_TO_PRODUCTS) + _IDENTITY
    # Each row of four is the quaternion times one of its components; the largest of these is the accurate one.
    quaternions = products.reshape(-1, 4).take(np.arange(0, 4 * len(products), 4) + products[:, ::5].argmax(1), 0)
    return (quaternions / norm(quaternions)).reshape(*matrices.shape[:-2], 4)


def rotvec_to_matrix(rotvecs: np.ndarray) -> np.ndarray:
    return _expand_quaternions(rotvec_to_quaternion(rotvecs))


def matrix_to_rotvec(matrices: np.ndarray) -> np.ndarray:
    if matrices.size > _CACHED_NUMBERS and matrices.ndim > 2 and len(matrices) > 1:
        return np.concatenate([matrix_to_rotvec(half) for half in np.array_split(matrices, 2)])
    parts = matrices.reshape(-1, 9).dot(_TO_AXIS_AND_TRACE)
    axes = parts[:, :3]
    twice_sines = norm(axes)
    angles = np.arctan2(twice_sines, parts[:, 3:] - 1.0)
    rotvecs = axes * (angles / twice_sines)
    # Near half a turn the sine loses the axis. Quaternions keep it, but take three times as long.
    if np.count_nonzero(wide := angles[:, 0] > 2.7):
        rotvecs[wide] = quaternion_to_rotvec(matrix_to_quaternion(matrices.reshape(-1, 3, 3)[wide]))
    return rotvecs.reshape(matrices.shape[:-1])


def make_continuous(quaternions: np.ndarray) -> np.ndarray:
    """Flip signs along the first axis so that neighbours interpolate the short way."""
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(-1, keepdims=True) < 0, -1.0, 1.0)
    return np.concatenate([quaternions[:1], quaternions[1:] * np.cumprod(flips, axis=0)])


def yaw_matrix(angles: np.ndarray | float) -> np.ndarray:
    """Turns about the world's Z axis, in radians."""
    return rotvec_to_matrix(np.multiply.outer(angles, [0.0, 0.0, 1.0]))


def compute_twist(matrices: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """(...) radians, from -pi to pi: the twist about the unit `axis` (3,) in a swing-twist decomposition."""
    quaternions = matrix_to_quaternion(matrices)
    return 2 * np.arctan2(
        np.copysign(1, quaternions[..., 0]) * (quaternions[..., 1:] @ axis), np.abs(quaternions[..., 0])
    )
