"""The points of the body that pins hold."""

import numpy as np

from ..motion.motion import Motion
from .body import Body
from .pins import PIN_PARTS


def list_pin_points(body: Body) -> np.ndarray:
    """(4, 2) for each of `PIN_PARTS`, the two of the body's points that it lies between."""
    return np.array([body.points_of(part.replace("foot", "ball")) for part in PIN_PARTS])


def locate_pin_points(body: Body, points: np.ndarray) -> np.ndarray:
    """(T, 4, 3) the middle of each palm and the sole under the ball of each foot, from the body's `points`."""
    pairs = list_pin_points(body)
    depths = body.point_radii[pairs[:, 0]] * [part.endswith("foot") for part in PIN_PARTS]
    return points[:, pairs].mean(2) - np.outer(depths, [0, 0, 1])


def locate_parts(motion: Motion) -> np.ndarray:
    """(T, 4, 3) the same for a motion."""
    body = Body(motion.skeleton)
    return locate_pin_points(body, body.points(motion))
