"""The get-up model: from a skeleton and a style to a spline of poses that rolls off the back, kneels and stands.

The model gives rotations only. The path follows from them: the lowest point rests on the floor, and what touches the
floor does not slip. Functions that take `Any` serve torch tensors in training and numpy arrays in use.
"""

from typing import Any

import numpy as np

from ...motion.motion import Motion
from ...motion.resampling import NATIVE_FPS
from ...motion.rotations import quaternion_to_matrix
from ...motion.skeleton import JOINT_COUNT, Skeleton
from ...nn import Weights, run_mlp
from ...scene.body import Body

SECONDS = 3.8
KNOT_SECONDS = 0.1
KNOTS = round(SECONDS / KNOT_SECONDS) + 3
INPUTS = 1 + 3 * JOINT_COUNT
GRIP_HEIGHT = 0.008
"""Metres above the lowest point at which a point's grip on the floor has fallen to 1/e."""
_PROPORTION_UNIT = 0.03
"""Metres."""
_STYLE_GAIN = 10
"""Without this gain, the network would ignore one input among 66 others."""


def make_inputs(skeleton: Skeleton, style: float) -> np.ndarray:
    """(`INPUTS`,) for a style from -1 to 1."""
    proportions = (skeleton.offsets / skeleton.size - Skeleton.mean().offsets) / _PROPORTION_UNIT
    # Clipping makes a body far outside the training data behave like the nearest one inside it.
    return np.append(proportions.clip(-4, 4), _STYLE_GAIN * style).astype(np.float32)


def make_spline_basis(seconds: np.ndarray) -> np.ndarray:
    """(T, `KNOTS`) cubic B-splines."""
    away = np.abs(seconds[:, None] / KNOT_SECONDS + 1 - np.arange(KNOTS))
    return (np.maximum(2 - away, 0) ** 3 - 4 * np.maximum(1 - away, 0) ** 3) / 6


def predict_quaternions(weights: Weights, inputs: Any, basis: Any) -> Any:
    """(T, 22, 4), not of unit length."""
    return (basis @ run_mlp(weights, "knots", inputs).reshape(KNOTS, -1)).reshape(-1, JOINT_COUNT, 4)


def infer_root_travel(points: Any, rotations: Any, radii: Any, clearances: Any) -> tuple[Any, Any]:
    """The root's horizontal travel in each step (T - 1, 2), and the slip of the skin under each point (T - 1, 42, 2).

    `points` (T, 42, 3) and their world `rotations` (T, 42, 3, 3) are those of a body whose root is held at the origin.
    `clearances` (T, 42) are their heights above the lowest point.
    """
    rolled = (rotations[1:] * rotations[:-1, :, 2:]).sum(-1)
    travel = (points[1:] - points[:-1] - radii[:, None] * rolled)[..., :2]
    grip = (np.e ** ((clearances[1:] + clearances[:-1]) / (-2 * GRIP_HEIGHT)))[..., None] + 1e-30
    steps = -(grip * travel).sum(1) / grip.sum(1)
    return steps, travel + steps[:, None]


def place_on_floor(rotations: np.ndarray, skeleton: Skeleton) -> Motion:
    """The motion that these rotations (T, 22, 3, 3) make on a floor at z = 0, from the origin."""
    body, root = Body(skeleton), np.zeros((len(rotations), 3))
    joints, turns = Motion(rotations, root, NATIVE_FPS, skeleton).in_world()
    points = body.carry(joints, turns)
    heights = body.heights(points)
    clearances = (heights - heights.min(1, keepdims=True)) / skeleton.size
    steps, _ = infer_root_travel(points, turns[:, body.point_joints], body.point_radii, clearances)
    root[1:, :2], root[:, 2] = np.cumsum(steps, axis=0), -heights.min(1)
    return Motion(rotations, root, NATIVE_FPS, skeleton)


def generate_poses(weights: Weights, skeleton: Skeleton, style: float, seconds: np.ndarray) -> Motion:
    """The poses at these times of the get-up, from 0 to `SECONDS`. It rolls over its left side."""
    quaternions = predict_quaternions(weights, make_inputs(skeleton, style), make_spline_basis(seconds))
    return place_on_floor(quaternion_to_matrix(quaternions), skeleton)
