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


def rotvec_to_quaternion(rotvecs: np.ndarray) -> np.ndarray:
    half_angle = np.linalg.norm(rotvecs, axis=-1, keepdims=True) / 2
    return np.concatenate([np.cos(half_angle), rotvecs * np.sinc(half_angle / np.pi) / 2], axis=-1)


def quaternion_to_rotvec(quaternions: np.ndarray) -> np.ndarray:
    """The shorter way round, so no vector is longer than pi."""
    w, vector = quaternions[..., :1], quaternions[..., 1:]
    sine = np.linalg.norm(vector, axis=-1, keepdims=True)
    return vector * np.copysign(2 * np.arctan2(sine, np.abs(w)) / np.maximum(sine, 1e-30), w)


def quaternion_to_matrix(quaternions: np.ndarray) -> np.ndarray:
    """The quaternions need not have unit length."""
    w, x, y, z = np.moveaxis(quaternions * np.sqrt(2 / (quaternions**2).sum(-1, keepdims=True)), -1, 0)
    entries = [
        *(1 - y * y - z * z, x * y - w * z, x * z + w * y),
        *(x * y + w * z, 1 - x * x - z * z, y * z - w * x),
        *(x * z - w * y, y * z + w * x, 1 - x * x - y * y),
    ]
    return np.stack(entries, axis=-1).reshape(*quaternions.shape[:-1], 3, 3)


def matrix_to_quaternion(matrices: np.ndarray) -> np.ndarray:
    """Unit quaternions of either sign."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its components; the largest of these is the accurate one.
    rows = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    best = np.einsum("ii...->i...", rows).argmax(0)
    quaternions = np.moveaxis(np.take_along_axis(rows, np.asarray(best)[None, None], axis=0)[0], 0, -1)
    return quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True)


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
