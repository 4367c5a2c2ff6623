"""Each joint's axes as its motion shows them, for a rig whose rest pose is not a pose at all."""

import numpy as np

from ..motion.rotations import rotate, transpose
from ..motion.skeleton import JOINT, JOINT_COUNT, JOINT_NAMES, PARENTS, Skeleton
from ..motion.transforms import normalise
from ..scene.body import SIDES
from .rest_pose import FORWARD, LEFT, UP, average_sides

_FIRM, _LOOSE = 100.0, 0.02
"""Weights of a bone's own direction, and of the guess that a joint is on average not turned at all."""

Clue = tuple[np.ndarray, np.ndarray]
"""A direction (3,) of the T-pose, and where it points in each frame (T, 3), as long as it is certain."""


def infer_joint_axes(heads: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """(22, 3, 3) such that a bone's rotation is its joint's times this. The arguments are (T, 22, ...) in the world."""
    clues = _clues(heads)
    to_bone = np.empty((JOINT_COUNT, 3, 3))
    for joint, parent in enumerate(PARENTS):
        seen = clues[JOINT_NAMES[joint]]
        if joint:
            inherited = rotations[:, parent] @ to_bone[parent].T
            seen = [*seen, *((axis, _LOOSE * inherited @ axis) for axis in np.eye(3))]
        moments = sum(np.outer(axis, rotate(transpose(rotations[:, joint]), way).mean(0)) for axis, way in seen)
        left, _, right = np.linalg.svd(moments)
        to_bone[joint] = left * [1, 1, np.linalg.det(left @ right)] @ right
    return to_bone


def _clues(heads: np.ndarray) -> dict[str, list[Clue]]:
    def way(start: str, end: str) -> np.ndarray:
        return normalise(heads[:, JOINT[end]] - heads[:, JOINT[start]])

    clues: dict[str, list[Clue]] = {name: [] for name in JOINT_NAMES}
    trunk = normalise(average_sides(heads, "shoulder") - average_sides(heads, "hip"))
    clues["pelvis"] = [(LEFT, _FIRM * way("right_hip", "left_hip")), (UP, trunk)]
    clues["spine3"] = [(LEFT, way("right_shoulder", "left_shoulder")), (UP, trunk)]
    foot = normalise(average_sides(Skeleton.mean().offsets, "foot"))
    for side, outward in zip(SIDES, (LEFT, -LEFT), strict=True):
        for parts, along, bends_to in (
            (("hip", "knee", "ankle"), -UP, -FORWARD),
            (("shoulder", "elbow", "wrist"), outward, FORWARD),
        ):
            top, hinge, end = (f"{side}_{part}" for part in parts)
            upper, lower = way(top, hinge), way(hinge, end)
            normal = np.cross(upper, lower)
            bend = np.cross(along, bends_to), normal * np.linalg.norm(normal, axis=1, keepdims=True)
            clues[top], clues[hinge] = [(along, _FIRM * upper), bend], [(along, _FIRM * lower), bend]
        clues[f"{side}_ankle"] = [(foot, _FIRM * way(f"{side}_ankle", f"{side}_foot"))]
    return clues
