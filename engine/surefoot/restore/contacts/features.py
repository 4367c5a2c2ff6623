"""The contact network's inputs. None depends on heading, place or absolute height, which captures get wrong."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.scene.body import GRAVITY, Body
from .parts import PART_NAMES, list_part_points

MIRRORED_PARTS = [
    PART_NAMES.index(name.replace("left", "right") if "left" in name else name.replace("right", "left"))
    for name in PART_NAMES
]
_MIRRORED_VECTORS = [1, 0, 3, 2, 4, 6, 5, 8, 7, 9, 10]
"""The whole body's features begin with these vectors in the body's axes: nine joints, and up for pelvis and chest."""


def _differentiate(values: np.ndarray) -> np.ndarray:
    return np.gradient(values, axis=0) * NATIVE_FPS


def _smooth(values: np.ndarray, frames: float) -> np.ndarray:
    return gaussian_filter1d(values, frames, axis=0, mode="nearest")


def _horizontal_norm(vectors: np.ndarray) -> np.ndarray:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def compute_contact_features(motion: Motion) -> tuple[np.ndarray, np.ndarray]:
    """Of an adult-sized motion at about 30 fps: (T, F) for the whole body, and (T, parts, G) for each part."""
    body = Body(motion.skeleton)
    joints, rotations = motion.in_world()
    points = body.carry(joints, rotations)
    members = list_part_points(body)
    centre = body.centre_of_mass(points)
    heights = body.heights(points)
    lowest = heights.min(1, keepdims=True)

    velocities = _differentiate(points)
    centre_velocity = _differentiate(centre)
    centre_acceleration = _smooth(_differentiate(centre_velocity), 0.7) / GRAVITY
    part_heights = heights[:, members].min(2)
    above_lowest = part_heights - lowest
    part_velocities = velocities[:, members].mean(2)
    part_arms = points[:, members].mean(2) - centre[:, None]
    own_velocities = part_velocities - centre_velocity[:, None]
    # The pose alone says how the centre of mass would fall if this part were fixed, whatever the captured path does.
    own_fall = _smooth(_differentiate(own_velocities[..., 2]), 1.0) / GRAVITY
    parts = [
        np.tanh(above_lowest / 0.04),
        np.tanh(above_lowest / 0.15),
        above_lowest,
        np.tanh((part_heights - _smooth(lowest, 6)) / 0.1),
        np.arcsinh(_horizontal_norm(velocities)[:, members].min(2) / 0.15) / 2,
        np.arcsinh(_horizontal_norm(_smooth(part_velocities, 1.5)) / 0.15) / 2,
        np.arcsinh(_differentiate(part_heights) / 0.2) / 2,
        np.arcsinh(_horizontal_norm(own_velocities) / 0.3) / 2,
        np.arcsinh(own_velocities[..., 2] / 0.3) / 2,
        np.arcsinh(own_fall),
        np.tanh(_horizontal_norm(part_arms) / 0.4),
        part_arms[..., 2],
    ]

    arms = points - centre[:, None]
    spin = body.point_shares @ np.cross(arms, velocities - centre_velocity[:, None])
    whole = [
        np.einsum("tji,tkj->tki", rotations[:, 0], joints[:, [4, 5, 7, 8, 15, 18, 19, 20, 21]] - joints[:, :1]) * 2,
        rotations[:, 0, 2],
        rotations[:, 9, 2],
        np.arcsinh(_horizontal_norm(centre_velocity)),
        np.arcsinh(centre_velocity[:, 2] / 0.5),
        np.arcsinh(_horizontal_norm(centre_acceleration) * 3),
        np.arcsinh(centre_acceleration[:, 2] * 2),
        np.arcsinh(_horizontal_norm(spin) * 5),
        np.arcsinh(np.abs(spin[:, 2]) * 10),
        (centre[:, 2:] - lowest - 0.8) * 3,
        np.tanh((lowest - _smooth(lowest, 15)) / 0.15),
    ]
    return (
        np.concatenate([feature.reshape(len(motion), -1) for feature in whole], axis=1).astype(np.float32),
        np.stack(parts, axis=-1).astype(np.float32),
    )


def mirror_features(whole: np.ndarray, parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features of the motion's mirror image."""
    vectors, others = np.split(whole, [3 * len(_MIRRORED_VECTORS)], axis=-1)
    mirrored = vectors.reshape(*whole.shape[:-1], -1, 3)[..., _MIRRORED_VECTORS, :] * np.array([-1, 1, 1], whole.dtype)
    return np.concatenate([mirrored.reshape(vectors.shape), others], axis=-1), parts[..., MIRRORED_PARTS, :]
