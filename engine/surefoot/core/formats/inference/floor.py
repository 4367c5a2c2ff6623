"""A first floor for captures that have none. Restoring finds the exact one, from the contacts."""

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import rotvec_to_matrix
from ...scene.body import Body

_UPRIGHT = np.cos(np.radians(50))
"""Of the angle within which a body counts as standing. Cameras are seldom pitched by more."""
_FLOOR_SHARE = 0.3
"""Of the frames, in which the body may be under the floor."""


def infer_tilt(motions: list[Motion]) -> np.ndarray:
    """The turn (3, 3) after which roughly Z-up people have, on average, their weight over their feet."""
    leans = []
    for motion in motions:
        body = Body(motion.skeleton)
        points = body.points(motion)
        leans.append(body.centre_of_mass(points) - points[:, body.foot_points.ravel()].mean(1))
    ways = np.concatenate(leans)
    standing = ways[ways[:, 2] > _UPRIGHT * np.linalg.norm(ways, axis=1)]
    if len(standing) < len(ways) / 4:
        return np.eye(3)
    x, y, z = np.median(standing, axis=0)
    sideways = np.hypot(x, y)
    return rotvec_to_matrix(np.array([y, -x, 0]) * np.arctan2(sideways, z) / max(sideways, 1e-12))


def infer_floor_height(motion: Motion) -> float:
    body = Body(motion.skeleton)
    return float(np.quantile(body.heights(body.points(motion)).min(1), _FLOOR_SHARE))
