"""Infer each joint's axes from the motion, for a rig whose rest pose is not a standing pose.

The motion shows where some directions of the T-pose point in each frame: a bone's own direction, or the axis that a
knee bends about. The rotation that best aligns them with the bone's frame is Wahba's problem, solved by an SVD.
"""

import numpy as np

from ..motion.rotations import rotate, transpose
from ..motion.skeleton import JOINT, JOINT_COUNT, JOINT_NAMES, PARENTS, Skeleton
from ..motion.transforms import normalise
from ..scene.body import SIDES
from .rest_pose import FORWARD, LEFT, UP, average_sides
from .settings import BindingSettings

_Observation = tuple[np.ndarray, np.ndarray]
"""A direction (3,) of the T-pose, and the same in the world in each frame (T, 3), whose length is its weight."""


def infer_joint_axes(heads: np.ndarray, rotations: np.ndarray, settings: BindingSettings) -> np.ndarray:
    """Return `Binding.to_bone` (22, 3, 3), from the bones' world `heads` (T, 22, 3) and `rotations` (T, 22, 3, 3)."""
    by_joint = _observe_directions(heads, settings.bone_direction_weight)
    to_bone = np.empty((JOINT_COUNT, 3, 3))
    for joint, parent in enumerate(PARENTS):
        observations = by_joint[JOINT_NAMES[joint]]
        if joint:
            parent_rotations = rotations[:, parent] @ to_bone[parent].T
            observations += [(axis, settings.parent_prior_weight * parent_rotations @ axis) for axis in np.eye(3)]
        to_local = transpose(rotations[:, joint])
        covariance = sum(np.outer(axis, rotate(to_local, observed).mean(0)) for axis, observed in observations)
        left, _, right = np.linalg.svd(covariance)
        to_bone[joint] = left * [1, 1, np.linalg.det(left @ right)] @ right
    return to_bone


def _observe_directions(heads: np.ndarray, bone_weight: float) -> dict[str, list[_Observation]]:
    def point(start: str, end: str) -> np.ndarray:
        return normalise(heads[:, JOINT[end]] - heads[:, JOINT[start]])

    observations: dict[str, list[_Observation]] = {name: [] for name in JOINT_NAMES}
    trunk = normalise(average_sides(heads, "shoulder") - average_sides(heads, "hip"))
    observations["pelvis"] = [(LEFT, bone_weight * point("right_hip", "left_hip")), (UP, trunk)]
    observations["spine3"] = [(LEFT, point("right_shoulder", "left_shoulder")), (UP, trunk)]
    foot = normalise(average_sides(Skeleton.mean().offsets, "foot"))
    for side, outward in zip(SIDES, (LEFT, -LEFT), strict=True):
        for parts, along, bends_to in (
            (("hip", "knee", "ankle"), -UP, -FORWARD),
            (("shoulder", "elbow", "wrist"), outward, FORWARD),
        ):
            top, hinge, end = (f"{side}_{part}" for part in parts)
            upper, lower = point(top, hinge), point(hinge, end)
            # The hinge's axis is weighted by the squared sine of the bend: a straight limb does not show it.
            normal = np.cross(upper, lower)
            hinge_axis = np.cross(along, bends_to), normal * np.linalg.norm(normal, axis=1, keepdims=True)
            observations[top] = [(along, bone_weight * upper), hinge_axis]
            observations[hinge] = [(along, bone_weight * lower), hinge_axis]
        observations[f"{side}_ankle"] = [(foot, bone_weight * point(f"{side}_ankle", f"{side}_foot"))]
    return observations
