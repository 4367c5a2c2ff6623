"""Batched rotations. Matrices are (..., 3, 3), rotation vectors (..., 3) and quaternions (..., 4) as w, x, y, z."""

import numpy as np

Y_UP_TO_Z_UP = np.array([[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]])
"""Turns a Y-up world into a Z-up one; as a root rotation it stands the rest pose up, facing -Y."""
_CACHED_NUMBERS = 100_000
"""A long clip converts twice as fast in parts of this size, whose many temporaries stay in the processor's cache."""


def transpose(matrices: np.ndarray) -> np.ndarray:
    return np.swapaxes(matrices, -1, -2)


def rotate(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("...ij,...j->...i", matrices, vectors)


def cross_matrix(vectors: np.ndarray) -> np.ndarray:
    """The matrices K for which K @ b is `vectors` x b."""
    matrices = np.zeros((*vectors.shape, 3), vectors.dtype)
    for row, column, axis in ((2, 1, 0), (0, 2, 1), (1, 0, 2)):
        matrices[..., row, column] = vectors[..., axis]
        matrices[..., column, row] = -vectors[..., axis]
    return matrices


def _measure(vectors: np.ndarray) -> np.ndarray:
    """(..., 1) lengths. This is several times quicker than `np.linalg.norm` on one pose."""
    return np.sqrt(np.add.reduce(vectors * vectors, -1, keepdims=True))


def rotvec_to_quaternion(rotvecs: np.ndarray) -> np.ndarray:
    half_angle = np.maximum(_measure(rotvecs) / 2, 1e-20)
    return np.concatenate([np.cos(half_angle), rotvecs * (np.sin(half_angle) / half_angle / 2)], axis=-1)


def quaternion_to_rotvec(quaternions: np.ndarray) -> np.ndarray:
    """The shorter way round, so no vector is longer than pi."""
    w, vector = quaternions[..., :1], quaternions[..., 1:]
    sine = _measure(vector)
    return vector * np.copysign(2 * np.arctan2(sine, np.abs(w)) / np.maximum(sine, 1e-30), w)


def _build_products_to_matrix() -> np.ndarray:
    """(16, 9): a unit quaternion's matrix is the identity, plus this map of the products of its components."""
    table = np.zeros((4, 4, 3, 3))
    table[0, 1:] = table[1:, 0] = cross_matrix(np.eye(3))
    for i, j in np.ndindex(3, 3):
        table[i + 1, j + 1, i, j] += 1
        table[i + 1, j + 1, j, i] += 1
        table[i + 1, j + 1] -= 2 * (i == j) * np.eye(3)
    return table.reshape(16, 9)


def _build_matrix_to_products() -> np.ndarray:
    """(9, 16): the inverse. It gives four times the products, less the identity."""
    return np.ascontiguousarray((_build_products_to_matrix() + np.outer(np.eye(4), np.eye(3))).T)


_TO_MATRIX, _TO_PRODUCTS = _build_products_to_matrix().astype("f4"), _build_matrix_to_products().astype("f4")
"""Their entries are small whole numbers, so single precision is exact, and keeps that of the input."""


def quaternion_to_matrix(quaternions: np.ndarray) -> np.ndarray:
    """The quaternions need not have unit length."""
    units = (quaternions / _measure(quaternions)).reshape(-1, 4)
    entries = (units[:, :, None] * units[:, None]).reshape(-1, 16) @ _TO_MATRIX
    entries[:, ::4] += 1
    return entries.reshape(*quaternions.shape[:-1], 3, 3)


def matrix_to_quaternion(matrices: np.ndarray) -> np.ndarray:
    """Unit quaternions of either sign."""
    products = matrices.reshape(-1, 9) @ _TO_PRODUCTS
    products[:, ::5] += 1
    # Each row of four is the quaternion times one of its components; the largest of these is the accurate one.
    quaternions = products.reshape(-1, 4, 4)[np.arange(len(products)), products[:, ::5].argmax(1)]
    return (quaternions / _measure(quaternions)).reshape(*matrices.shape[:-2], 4)


def rotvec_to_matrix(rotvecs: np.ndarray) -> np.ndarray:
    return quaternion_to_matrix(rotvec_to_quaternion(rotvecs))


def matrix_to_rotvec(matrices: np.ndarray) -> np.ndarray:
    if matrices.size > _CACHED_NUMBERS and matrices.ndim > 2 and len(matrices) > 1:
        return np.concatenate([matrix_to_rotvec(half) for half in np.array_split(matrices, 2)])
    x, y, z = (matrices[..., row, column] - matrices[..., column, row] for row, column in ((2, 1), (0, 2), (1, 0)))
    twice_sine = np.sqrt(x * x + y * y + z * z)
    twice_cosine = matrices[..., 0, 0] + matrices[..., 1, 1] + matrices[..., 2, 2] - 1
    scale = np.arctan2(twice_sine, twice_cosine) / np.maximum(twice_sine, 1e-30)
    rotvecs = np.stack([x * scale, y * scale, z * scale], axis=-1)
    # Near half a turn the sine loses the axis. Quaternions keep it, but take three times as long.
    if (wide := twice_cosine < -1.8).any():
        rotvecs[wide] = quaternion_to_rotvec(matrix_to_quaternion(matrices[wide]))
    return rotvecs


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
