"""The 22 particles of a character, one at each joint, and what DROP measures on them."""

import math

import numpy as np

from ...motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT, PARENT_OR_SELF, Skeleton
from ...motion.vectors import clamp_norm as clamp_norm
from ...motion.vectors import cross as cross
from ...motion.vectors import norm as norm
from ...motion.vectors import normalise as normalise
from ...scene.body import SIDES, Body

UP, HORIZONTAL = np.array([0.0, 0.0, 1.0]), np.array([1.0, 1.0, 0.0])
CONTACT_DISTANCE = 0.008
"""Metres from the ground within which an adult's heel or ball counts as down."""


def find_joint_pair(part: str) -> np.ndarray:
    """(2,) the left and the right joint."""
    return np.array([JOINT[f"{side}_{part}"] for side in SIDES])


HIPS, KNEES, ANKLES, BALLS = map(find_joint_pair, ("hip", "knee", "ankle", "foot"))
COLLARS, SHOULDERS, ELBOWS, WRISTS = map(find_joint_pair, ("collar", "shoulder", "elbow", "wrist"))
SPINE = [JOINT[name] for name in ("spine1", "spine2", "spine3", "neck")]
FEET = np.concatenate([ANKLES, BALLS])
"""The ankles, which stand for the heels, and then the balls of the feet."""
ABOVE_FEET = ~np.isin(np.arange(JOINT_COUNT), FEET)[:, None]
PARENT = PARENT_OR_SELF


def _lump_masses(body: Body) -> np.ndarray:
    """Shares each capsule's mass among the joints by inverse square distance, and evenly between the two sides.

    Giving it all to the nearest joint would leave the pelvis, the chest and the neck with no mass.
    """
    along, shares = (np.arange(8)[:, None] + 0.5) / 8, np.zeros(JOINT_COUNT)
    for capsule in body.capsules:
        places = (1 - along) * capsule.ends[0] + along * capsule.ends[1]
        weights = 1 / ((places[:, None] - body.skeleton.joints) ** 2).sum(-1)
        shares += capsule.share * (weights / weights.sum(1, keepdims=True)).mean(0)
    for pair in (HIPS, KNEES, ANKLES, BALLS, COLLARS, SHOULDERS, ELBOWS, WRISTS):
        shares[pair] = shares[pair].mean()
    return np.asarray(shares / shares.sum())


MASS_SHARES = _lump_masses(Body(Skeleton.mean()))
"""(22,) each particle's share of the mass. As in `Body`, the shares are the same for every skeleton."""

IS_ANCESTOR = ANCESTRY.T > 0
"""(22, 22) whether the row's joint is the column's joint or one of its ancestors."""
_ACROSS = np.zeros(JOINT_COUNT)
_ACROSS[HIPS], _ACROSS[SHOULDERS] = (2, -2), (0.5, -0.5)


def compute_heading(positions: np.ndarray) -> np.ndarray:
    """(...,) radians from +X to where the particles (..., 22, 3) face."""
    left = _ACROSS @ positions
    return np.arctan2(-left[..., 0], left[..., 1])


def heading_to_axes(angles: np.ndarray | float) -> np.ndarray:
    """(..., 3, 3) with columns ahead, left and up. `vectors @ axes` are in that heading's axes."""
    if isinstance(angles, float):
        cos, sin = math.cos(angles), math.sin(angles)
        return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])
    axes = np.zeros((*np.shape(angles), 3, 3))
    axes[..., 0, 0] = axes[..., 1, 1] = np.cos(angles)
    axes[..., 1, 0] = np.sin(angles)
    axes[..., 0, 1] = -axes[..., 1, 0]
    axes[..., 2, 2] = 1
    return axes


def wrap_angle(angles: np.ndarray | float) -> np.ndarray:
    return np.asarray((angles + np.pi) % (2 * np.pi) - np.pi)


def is_planted(down: np.ndarray) -> np.ndarray:
    """(..., 2) whether each foot is planted, from (..., 4) whether each heel and then each ball is down."""
    return np.asarray(down[..., :2] | down[..., 2:])


def gather_shoe_points(skeleton: Skeleton) -> np.ndarray:
    """(2, 6, 4) each foot's heel, ball and toe points: the offset from their joint at rest, then the radius."""
    body = Body(skeleton)
    return np.column_stack([body.point_offsets, body.point_radii])[body.foot_points]


def measure_standing_heights(skeleton: Skeleton) -> np.ndarray:
    """(4,) the heights of the `FEET` particles above a flat sole."""
    body = Body(skeleton)
    point = body.foot_points[0, 0]
    sole = skeleton.joints[body.point_joints[point], 1] + body.point_offsets[point, 1] - body.point_radii[point]
    return skeleton.joints[FEET, 1] - sole


def measure_sole_heights(body: Body, points: np.ndarray) -> np.ndarray:
    """(T, 4) the heights above z = 0 of the heels, then of the balls or toes, for the body's points (T, 42, 3)."""
    heights = body.heights(points)[:, body.foot_points]
    return np.concatenate([heights[..., :2].min(2), heights[..., 2:].min(2)], axis=1)
