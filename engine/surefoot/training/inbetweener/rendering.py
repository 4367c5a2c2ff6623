"""Random cameras for studio clips, and the silhouettes that they would see."""

from typing import Any

import numpy as np
import torch

from ...core.motion.motion import Motion
from ...core.motion.rotations import rotvec_to_matrix, transpose, yaw_matrix
from ...core.scene.body import Body
from ...restore.repair.inbetweening.mask_features import CROP_CELLS, CROP_METRES, PATCH_WIDTH, make_cell_centres

_LEVEL_CAMERA = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


def draw_camera_axes(frames: int, random: np.random.Generator) -> np.ndarray:
    """(T, 3, 3) from the world's frame to that of a camera that circles slowly, and is nearly level."""
    yaw = random.uniform(0, 2 * np.pi) + random.normal(0, 0.006) * np.arange(frames)
    tilt = rotvec_to_matrix(random.normal([0.12, 0, 0], [0.15, 0, 0.05]))
    return (tilt @ _LEVEL_CAMERA @ yaw_matrix(yaw)).astype(np.float32)


def render_silhouettes(motion: Motion, axes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """(T, cells, cells) coverage of crops centred on the pelvis. The capsules are thickened to imitate clothes."""
    body = Body(motion.skeleton)
    points = (body.points(motion) - motion.root[:, None]) @ transpose(axes)
    perspective = 1 / (1 + points[..., 2:] / random.uniform(3, 10))
    image = points[..., :2] * perspective * random.normal(1, 0.04) + random.normal(0, 0.012, (len(motion), 1, 2))
    image = image.astype(np.float32)[..., None, None]
    radii = body.point_radii[::2] + 0.035 * random.random() ** 2
    x, y = np.moveaxis(make_cell_centres(), -1, 0)
    # Each cell's signed distance from the nearest capsule's outline.
    outside = np.full((len(motion), CROP_CELLS, CROP_CELLS), np.inf, np.float32)
    for start, end, radius in zip(*(np.moveaxis(image[:, side::2], 0, 2) for side in (0, 1)), radii, strict=True):
        (from_x, from_y), (along_x, along_y) = (x - start[0], y - start[1]), end - start
        share = ((from_x * along_x + from_y * along_y) / (along_x**2 + along_y**2 + 1e-8)).clip(0, 1)
        distance = np.sqrt((from_x - share * along_x) ** 2 + (from_y - share * along_y) ** 2)
        outside = np.minimum(outside, distance - float(radius))
    return (0.5 - outside * CROP_CELLS / CROP_METRES).clip(0, 1)


def fit_mask_basis(patches: Any) -> Any:
    """The basis for `reduce_patch_features`: the principal components of ViT features (N, patches, 384).

    Each patch's own mean is subtracted first, because it only encodes where the patch is.
    """
    centred = (patches - patches.mean(0)).flatten(0, 1)
    variances, directions = torch.linalg.eigh(centred.T @ centred / len(centred))
    basis = directions[:, -PATCH_WIDTH:] / (variances[-PATCH_WIDTH:] * variances[-1]) ** 0.25
    return torch.cat([basis, -patches.mean(0) @ basis])
