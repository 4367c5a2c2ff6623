"""A person's mask in one frame, and how well the projected body fits it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.motion.footage import Footage
from ...core.motion.motion import Motion
from ...core.scene.body import Body
from .keypoints import BODY_AREA
from .parts import PART_OF_JOINT, PATH

_ALONG_CAPSULE = np.linspace(0, 1, 4)[:, None]
"""The points of each capsule's axis that are tested."""
_UNIT_GRID = np.stack(np.meshgrid(*[np.linspace(-1, 1, 5)] * 2), axis=-1).reshape(-1, 1, 2)


@dataclass(frozen=True, eq=False)
class Silhouette:
    """`mask` (h, w) bool covers the image from the pixel `origin` (x, y) on, in cells `pixel_size` pixels wide."""

    mask: np.ndarray
    origin: np.ndarray = field(default_factory=lambda: np.zeros(2))
    pixel_size: float = 1.0

    def covers(self, pixels: np.ndarray) -> np.ndarray:
        """(...) bool for the image's `pixels` (..., 2)."""
        x, y = np.moveaxis(np.floor((pixels - self.origin) / self.pixel_size).astype(int), -1, 0)
        height, width = self.mask.shape
        within = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        return within & self.mask[y * within, x * within]


def measure_mask_overlap(motion: Motion, masks: Mapping[int, Silhouette], tolerance: float) -> np.ndarray:
    """(masks, 6) the share of each body part that projects to within `tolerance` metres of its frame's mask.

    Points outside the image count as inside the mask.
    """
    frames, body, camera = np.array(list(masks), int), Body(motion.skeleton), _get_camera(motion)
    ends = body.points(Motion(motion.rotations[frames], motion.root[frames], motion.fps, motion.skeleton))
    points = ends[:, ::2, None] * (1 - _ALONG_CAPSULE) + ends[:, 1::2, None] * _ALONG_CAPSULE
    pixels = camera[frames].project(points.reshape(len(frames), -1, 3))
    inside = np.array(
        [
            mask.covers(in_frame + _UNIT_GRID * tolerance * project_pelvis(motion, frame)[1]).any(0)
            for (frame, mask), in_frame in zip(masks.items(), pixels, strict=True)
        ]
    )
    inside |= ~is_in_image(camera, pixels)
    lengths = [np.linalg.norm(np.diff(capsule.ends, axis=0)) + capsule.radius for capsule in body.capsules]
    weights = (PART_OF_JOINT[body.point_joints[::2], None] == np.arange(PATH)) * np.array(lengths)[:, None]
    return inside.reshape(len(frames), -1, len(_ALONG_CAPSULE)).mean(-1) @ (weights / weights.sum(0))


def is_in_image(camera: Footage, pixels: np.ndarray) -> np.ndarray:
    """(...) bool for `pixels` (..., 2). The principal point is taken to be the image's centre."""
    return np.asarray(((pixels >= 0) & (pixels < 2 * camera.intrinsics[:2, 2])).all(-1))


def project_pelvis(motion: Motion, frame: int) -> tuple[np.ndarray, float]:
    """The pelvis's pixel (2,), and the pixels per metre at its depth, with the body scaled to an average adult."""
    camera, pelvis = _get_camera(motion)[frame : frame + 1], motion.root[frame][None, None]
    depth = max(camera.in_camera(pelvis)[0, 0, 2], 0.1)
    return camera.project(pelvis)[0, 0], float(camera.intrinsics[0, 0] * motion.skeleton.size / depth)


def measure_area_ratio(motion: Motion, frame: int, mask: Silhouette) -> float:
    """The mask's area over that of a body at the pelvis's depth."""
    return float(mask.mask.sum() * (mask.pixel_size / project_pelvis(motion, frame)[1]) ** 2 / BODY_AREA)


def _get_camera(motion: Motion) -> Footage:
    """The footage without its keypoints and masks, which indexing it by frames would copy."""
    assert motion.footage
    return replace(motion.footage, keypoints=None, masks=None)
