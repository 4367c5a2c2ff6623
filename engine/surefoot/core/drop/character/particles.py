"""The character as 22 particles, one at each joint. Shares and groups here hold for any skeleton."""

import numpy as np

from ...motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT, PARENTS, Skeleton
from ...scene.body import SIDES, Body

STEP_RATE = 30.0
"""Steps a second for an adult, which is the rate that the prior learned."""
UP, HORIZONTAL = np.array([0.0, 0.0, 1.0]), np.array([1.0, 1.0, 0.0])


CONTACT_DISTANCE = 0.008
"""Metres from the ground at which an adult's heel or ball is down."""


def find_joint_pair(part: str) -> np.ndarray:
    """(2,) the left and the right joint."""
    return np.array([JOINT[f"{side}_{part}"] for side in SIDES])


HIPS, KNEES, ANKLES, BALLS = map(find_joint_pair, ("hip", "knee", "ankle", "foot"))
COLLARS, SHOULDERS, ELBOWS, WRISTS = map(find_joint_pair, ("collar", "shoulder", "elbow", "wrist"))
FEET = np.concatenate([ANKLES, BALLS])
ABOVE_FEET = ~np.isin(np.arange(JOINT_COUNT), FEET)[:, None]
PARENT = np.array([0, *PARENTS[1:]])
"""The pelvis is its own."""

_LIMB_SHARES = {"hip": 0.095, "knee": 0.075, "ankle": 0.027, "foot": 0.012}
_LIMB_SHARES |= {"collar": 0.03, "shoulder": 0.025, "elbow": 0.021, "wrist": 0.014}
_TRUNK_SHARES = {"pelvis": 0.07, "spine1": 0.1, "spine2": 0.085, "spine3": 0.05, "neck": 0.027, "head": 0.07}
MASS_SHARES = np.array([(_LIMB_SHARES | _TRUNK_SHARES)[name.split("_")[-1]] for name in JOINT])
"""(22,) each particle's part of the mass: the capsule body's, lumped at the nearest joints."""
MASS_SHARES /= MASS_SHARES.sum()

IS_ANCESTOR = ANCESTRY.T > 0
"""(22, 22) whether the row's joint is the column's, or one of its ancestors."""
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
_ACROSS = np.zeros(JOINT_COUNT)
_ACROSS[HIPS], _ACROSS[SHOULDERS] = (2, -2), (0.5, -0.5)


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """As `np.cross`, which takes five times as long on a few vectors."""
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def norm(vectors: np.ndarray) -> np.ndarray:
    """(..., 1), and never quite zero."""
    return np.sqrt((vectors * vectors).sum(-1, keepdims=True) + 1e-18)


def normalise(vectors: np.ndarray) -> np.ndarray:
    return vectors / norm(vectors)


def clamp_norm(vectors: np.ndarray, longest: np.ndarray | float) -> np.ndarray:
    return vectors * np.minimum(1, longest / norm(vectors))


def compute_heading(positions: np.ndarray) -> np.ndarray:
    """(...,) radians from +X to where the particles (..., 22, 3) face."""
    left = _ACROSS @ positions
    return np.arctan2(-left[..., 0], left[..., 1])


def heading_to_axes(angles: np.ndarray | float) -> np.ndarray:
    """(..., 3, 3) with columns ahead, left and up: `vectors @ facing(angle)` are in that heading's axes."""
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
    """(2, 6, 4) each foot's points of the heel, ball and toes: where from their joints at rest, and their radii."""
    body = Body(skeleton)
    return np.column_stack([body.point_offsets, body.point_radii])[body.foot_points]


def measure_standing_heights(skeleton: Skeleton) -> np.ndarray:
    """(4,) of the `FEET` particles above a flat sole."""
    body = Body(skeleton)
    point = body.foot_points[0, 0]
    sole = skeleton.joints[body.point_joints[point], 1] + body.point_offsets[point, 1] - body.point_radii[point]
    return skeleton.joints[FEET, 1] - sole


def measure_sole_heights(body: Body, points: np.ndarray) -> np.ndarray:
    """(T, 4) of the heels, then of the balls or toes, above z = 0, for the body's points (T, 42, 3)."""
    heights = body.heights(points)[:, body.foot_points]
    return np.concatenate([heights[..., :2].min(2), heights[..., 2:].min(2)], axis=1)
