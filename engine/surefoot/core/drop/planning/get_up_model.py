"""The get-up model: for each way of getting up, from a skeleton and a style to a spline of poses.

The model gives rotations only. The path follows from them: the lowest point rests on the floor, and what touches the
floor does not slip. Functions that take `Any` serve torch tensors in training and numpy arrays in use.
"""

from typing import Any, NamedTuple

import numpy as np

from ...motion.motion import Motion
from ...motion.resampling import NATIVE_FPS
from ...motion.rotations import matrix_to_rotvec, quaternion_to_matrix, rotvec_to_matrix
from ...motion.skeleton import JOINT_COUNT, Skeleton
from ...nn import Weights, run_mlp
from ...scene.anatomy import JOINT_RANGES
from ...scene.body import Body

KNOT_SECONDS = 0.1
INPUTS = 1 + 3 * JOINT_COUNT
GRIP_HEIGHT = 0.008
"""Metres above the lowest point at which a point's grip on the floor has fallen to 1/e."""
_PROPORTION_UNIT = 0.03
"""Metres."""
_FARTHEST_PROPORTIONS = 8.0
"""In those units, over all the bones."""
_STYLE_GAIN = 10
"""Without this gain, the network would ignore one input among 66 others."""


class GetUpWay(NamedTuple):
    """One way of getting up, over the left side. Its times are in seconds."""

    name: str
    seconds: float
    rolled: float  # by which it has rolled off the back into the pose that it is meant to start from
    latest_entry: float
    pauses: tuple[float, ...]  # at which a groggy body gathers itself
    effort: float  # from 0 to 1: how much a groggy body avoids it

    @property
    def knots(self) -> int:
        return round(self.seconds / KNOT_SECONDS) + 3

    @property
    def times(self) -> np.ndarray:
        """Of its frames."""
        return np.arange(round(self.seconds * NATIVE_FPS) + 1) / NATIVE_FPS


KNEEL = GetUpWay("kneel", 3.8, 1.1, 2.1, (1.0, 1.75, 2.45), 0.0)
WAYS = (
    KNEEL,
    GetUpWay("sit_up", 3.8, 0.0, 1.5, (0.8, 1.3, 2.6), 0.3),
    GetUpWay("push_up", 3.1, 0.0, 1.3, (0.4, 1.55, 2.3), 1.0),
    GetUpWay("side_sit", 4.3, 0.7, 2.2, (1.15, 1.65, 2.8), 0.0),
)


def make_inputs(skeleton: Skeleton, style: float) -> np.ndarray:
    """(`INPUTS`,) for a style from -1 to 1."""
    proportions = (skeleton.offsets / skeleton.size - Skeleton.mean().offsets) / _PROPORTION_UNIT
    # A body far outside the training data behaves like one at its edge.
    proportions = proportions.clip(-4, 4)
    proportions *= min(_FARTHEST_PROPORTIONS / max(float(np.linalg.norm(proportions)), 1e-9), 1)
    return np.append(proportions, _STYLE_GAIN * style).astype(np.float32)


def make_spline_basis(way: GetUpWay, seconds: np.ndarray) -> np.ndarray:
    """(T, knots) cubic B-splines."""
    away = np.abs(seconds[:, None] / KNOT_SECONDS + 1 - np.arange(way.knots))
    return (np.maximum(2 - away, 0) ** 3 - 4 * np.maximum(1 - away, 0) ** 3) / 6


def predict_quaternions(weights: Weights, way: GetUpWay, inputs: Any, basis: Any) -> Any:
    """(T, 22, 4), not of unit length."""
    return (basis @ run_mlp(weights, way.name, inputs).reshape(way.knots, -1)).reshape(-1, JOINT_COUNT, 4)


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


def generate_rotations(
    weights: Weights, way: GetUpWay, skeleton: Skeleton, style: float, seconds: np.ndarray
) -> np.ndarray:
    """(T, 22, 3, 3) at these times of the get-up."""
    inputs, basis = make_inputs(skeleton, style), make_spline_basis(way, seconds)
    rotations = quaternion_to_matrix(predict_quaternions(weights, way, inputs, basis))
    turns = matrix_to_rotvec(rotations[:, 1:])
    allowed = np.minimum(np.maximum(turns, JOINT_RANGES[1:, :, 0]), JOINT_RANGES[1:, :, 1])
    is_beyond = (allowed != turns).any(2)  # on proportions unlike any that it learned from
    rotations[:, 1:][is_beyond] = rotvec_to_matrix(allowed[is_beyond])
    return rotations


def generate_poses(weights: Weights, way: GetUpWay, skeleton: Skeleton, style: float, seconds: np.ndarray) -> Motion:
    return place_on_floor(generate_rotations(weights, way, skeleton, style, seconds), skeleton)
