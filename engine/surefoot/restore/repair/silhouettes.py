"""The person's outline in one frame.

The projected body against the person's mask.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.motion.footage import Footage
from ...core.motion.motion import Motion
from ...core.scene.body import Body
from .keypoints import BODY_AREA
from .parts import PART_OF_JOINT, PATH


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


SLACK = 0.08
"""Metres outside a mask that still count as in it, since a sound capture is off by several centimetres."""
_ALONG = np.linspace(0, 1, 4)[:, None]
_AROUND = np.stack(np.meshgrid(*[np.linspace(-1, 1, 5)] * 2), axis=-1).reshape(-1, 1, 2) * SLACK


def _camera(motion: Motion) -> Footage:
    assert motion.footage
    return replace(motion.footage, keypoints=None, masks=None)


def measure_mask_overlap(motion: Motion, masks: Mapping[int, Silhouette]) -> np.ndarray:
    """(masks, 6) the share of each part's projected points that lies inside its frame's mask.

    Points beyond the picture's edge, which is taken to lie as far from the principal point on either side, count as in.
    """
    frames, body, camera = np.array(list(masks), int), Body(motion.skeleton), _camera(motion)
    ends = body.points(Motion(motion.rotations[frames], motion.root[frames], motion.fps, motion.skeleton))
    points = ends[:, ::2, None] * (1 - _ALONG) + ends[:, 1::2, None] * _ALONG
    pixels = camera[frames].project(points.reshape(len(frames), -1, 3))
    inside = np.array(
        [
            mask.covers(places + _AROUND * project_pelvis(motion, frame)[1]).any(0)
            for (frame, mask), places in zip(masks.items(), pixels, strict=True)
        ]
    )
    inside |= ((pixels < 0) | (pixels >= 2 * camera.intrinsics[:2, 2])).any(-1)
    lengths = [np.linalg.norm(np.diff(capsule.ends, axis=0)) + capsule.radius for capsule in body.capsules]
    shares = (PART_OF_JOINT[body.point_joints[::2], None] == np.arange(PATH)) * np.array(lengths)[:, None]
    return inside.reshape(len(frames), -1, len(_ALONG)).mean(-1) @ (shares / shares.sum(0))


def project_pelvis(motion: Motion, frame: int) -> tuple[np.ndarray, float]:
    """Its pixel (2,), and the pixels that span a metre of an adult there."""
    camera, pelvis = _camera(motion)[frame : frame + 1], motion.root[frame][None, None]
    depth = max(camera.in_camera(pelvis)[0, 0, 2], 0.1)
    return camera.project(pelvis)[0, 0], float(camera.intrinsics[0, 0] * motion.skeleton.size / depth)


def measure_area_ratio(motion: Motion, frame: int, mask: Silhouette) -> float:
    """The mask's area over that of a body at the pelvis's distance."""
    return float(mask.mask.sum() * (mask.pixel_size / project_pelvis(motion, frame)[1]) ** 2 / BODY_AREA)
