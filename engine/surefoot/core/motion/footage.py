"""What the camera saw of a clip."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .rotations import rotate, transpose

KEYPOINT_COUNT = 17


@dataclass(frozen=True, eq=False)
class Footage:
    """A camera, and whatever evidence was recorded through it, for each frame of a motion.

    intrinsics: (3, 3), in pixels.
    world_to_camera: (T, 4, 4); the camera's x is right, y down and z forward.
    keypoints: (T, 17, 3) pixel x, y and confidence, in COCO's order.
    masks: (T, H, W) bool, the person.
    video: the file that the motion was captured from, whole.
    """

    intrinsics: np.ndarray
    world_to_camera: np.ndarray
    keypoints: np.ndarray | None = None
    masks: np.ndarray | None = None
    video: Path | None = None

    def __getitem__(self, frames: slice | np.ndarray) -> "Footage":
        """Without the video, whose frames no longer match."""
        keypoints, masks = (None if values is None else values[frames] for values in (self.keypoints, self.masks))
        return Footage(self.intrinsics, self.world_to_camera[frames], keypoints, masks)

    def carried(self, rotation: np.ndarray, offset: np.ndarray) -> "Footage":
        """The camera after the world is turned by `rotation` (3, 3) and moved by `offset` (3,), or by T of each."""
        matrices = self.world_to_camera.astype(float)
        matrices[:, :3, :3] = matrices[:, :3, :3] @ transpose(rotation)
        matrices[:, :3, 3] -= rotate(matrices[:, :3, :3], offset)
        return replace(self, world_to_camera=matrices)

    def in_camera(self, points: np.ndarray) -> np.ndarray:
        """World `points` (T, N, 3) in the camera's axes."""
        return rotate(self.world_to_camera[:, None, :3, :3], points) + self.world_to_camera[:, None, :3, 3]

    def project(self, points: np.ndarray) -> np.ndarray:
        """The pixels (T, N, 2) of world `points` (T, N, 3)."""
        rays = self.in_camera(points) @ self.intrinsics.T
        return rays[..., :2] / np.maximum(rays[..., 2:], 1e-3)
