"""A rough floor for captures that store none. A restore finds the exact one, from the contacts."""

from dataclasses import dataclass

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import rotvec_to_matrix
from ...scene.body import Body


@dataclass(frozen=True)
class FloorSettings:
    max_lean_degrees: float = 50.0
    """A body within this angle of upright counts as standing. Cameras are seldom pitched by more."""
    min_standing_share: float = 0.25
    """With a smaller share of standing frames, no tilt is inferred."""
    height_quantile: float = 0.3
    """The floor is at this quantile, over the frames, of the height of the body's lowest point."""


def infer_tilt(motions: list[Motion], settings: FloorSettings = FloorSettings()) -> np.ndarray:
    """Return the rotation (3, 3) that typically puts the centre of mass over the feet, for roughly Z-up motions."""
    leans = np.concatenate([_compute_lean(motion) for motion in motions])
    standing = leans[leans[:, 2] > np.cos(np.radians(settings.max_lean_degrees)) * np.linalg.norm(leans, axis=1)]
    if len(standing) < settings.min_standing_share * len(leans):
        return np.eye(3)
    x, y, z = np.median(standing, axis=0)
    sideways = np.hypot(x, y)
    return rotvec_to_matrix(np.array([y, -x, 0]) * np.arctan2(sideways, z) / max(sideways, 1e-12))


def infer_floor_height(motion: Motion, settings: FloorSettings = FloorSettings()) -> float:
    body = Body(motion.skeleton)
    return float(np.quantile(body.heights(body.points(motion)).min(1), settings.height_quantile))


def _compute_lean(motion: Motion) -> np.ndarray:
    """(T, 3) from the middle of the feet to the centre of mass."""
    body = Body(motion.skeleton)
    points = body.points(motion)
    return body.centre_of_mass(points) - points[:, body.foot_points.ravel()].mean(1)
