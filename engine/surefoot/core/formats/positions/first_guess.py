"""A body's size, sides and pose, straight from its landmarks. The fit starts there, so that no limb ends up rolled."""

import numpy as np

from ...motion.rotations import matrix_to_rotvec, rotate, transpose
from ...motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT, PARENTS
from ...motion.transforms import compute_swing, normalise
from .marked_body import ARMS, LEGS, STRAIGHT_OFFSETS, MarkedBody, PoseTrack, aim_arm

_HIPS, _KNEES, _ANKLES = [leg.top for leg in LEGS], [leg.middle for leg in LEGS], [leg.end for leg in LEGS]
_SHOULDERS = [arm.top for arm in ARMS]
_SPINE = [JOINT["spine1"], JOINT["spine2"], JOINT["spine3"]]
_STRAIGHT = 0.15
"""The squared sine of the bend under which a limb's plane is less certain than the guess that it is not rolled."""


def locate_joints(body: MarkedBody, points: np.ndarray) -> np.ndarray:
    """(..., 22, 3) rough joints: averages of the nearest `points` (..., M, 3) on the bones that meet at each."""
    distances = np.linalg.norm((ANCESTRY @ STRAIGHT_OFFSETS)[:, None] - body.rest_points, axis=-1)
    joints, parents = np.arange(JOINT_COUNT)[:, None], np.array(PARENTS)[:, None]
    is_beside = (body.anchors == joints) | (body.carriers == parents)
    weights = (is_beside + 1e-6) / (distances**2 + 0.02**2) ** 2
    return weights / weights.sum(1, keepdims=True) @ points


def measure_size(body: MarkedBody, points: np.ndarray) -> float:
    """The length of legs and trunk in `points` (T, M, 3), as a multiple of the average adult's in metres."""
    found, average = (
        np.linalg.norm(joints[..., _SHOULDERS + _HIPS + _KNEES, :] - joints[..., _HIPS + _KNEES + _ANKLES, :], axis=-1)
        for joints in (locate_joints(body, points), locate_joints(body, body.rest_points))
    )
    return float(np.median(found.sum(1)) / average.sum())


def has_swapped_sides(body: MarkedBody, points: np.ndarray) -> bool:
    """Whether the knees and toes of an adult's `points` (T, M, 3) point backwards, as in left-handed coordinates."""
    joints = locate_joints(body, points)
    hips, knees, ankles = (joints[:, part] for part in (_HIPS, _KNEES, _ANKLES))
    ahead = normalise(np.cross(hips[:, :1] - hips[:, 1:], hips - ankles))
    pointing = knees - (hips + ankles) / 2 + joints[:, [JOINT["left_foot"], JOINT["right_foot"]]] - ankles
    return bool(np.median((ahead * pointing).sum(-1).mean(1)) < -0.03)


def guess_poses(body: MarkedBody, points: np.ndarray, arm_twist_degrees: tuple[float, float]) -> PoseTrack:
    """Aim the trunk and the limbs at an adult's `points` (T, M, 3). A bent limb's plane gives its twist."""
    joints, rotvecs = locate_joints(body, points), np.zeros((len(points), JOINT_COUNT, 3))
    up = joints[:, _SHOULDERS].mean(1) - joints[:, _HIPS].mean(1)
    hips, shoulders = (joints[:, left] - joints[:, right] for left, right in (_HIPS, _SHOULDERS))
    pelvis, chest = _build_frames(hips, up), _build_frames(shoulders + hips / 10, up)  # shoulders may be unmarked
    rotvecs[:, _SPINE] = matrix_to_rotvec(transpose(pelvis) @ chest)[:, None] / len(_SPINE)
    for limbs, parent in ((LEGS, pelvis), (ARMS, chest)):
        for limb in limbs:
            top, middle, end, direction, hinge = limb
            bones = np.diff(joints[:, [top, middle, end]], axis=1) @ parent
            upper, lower = normalise(bones[:, 0]), normalise(bones[:, 1])
            normal = np.cross(upper, lower)
            bend = np.arctan2(np.linalg.norm(normal, axis=1), (upper * lower).sum(1))[:, None]
            usual = aim_arm(limb, upper, arm_twist_degrees) if limbs is ARMS else compute_swing(direction, upper)
            frames = _build_frames(upper, normal * np.sin(bend) + _STRAIGHT * usual @ hinge)
            rotvecs[:, top] = matrix_to_rotvec(frames @ _build_frames(direction, hinge).T)
            rotvecs[:, middle] = bend * hinge
    return PoseTrack(joints[:, _HIPS].mean(1) - rotate(pelvis, STRAIGHT_OFFSETS[_HIPS].mean(0)), pelvis, rotvecs)


def _build_frames(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(..., 3, 3) rotations that take X along `first`, and Y as near to `second` as it can be."""
    x = normalise(first)
    z = normalise(np.cross(x, second))
    return np.stack([x, np.cross(z, x), z], axis=-1)
