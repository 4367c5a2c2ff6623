"""A skeleton with landmarks on it: where they are in a pose, and how that changes with the pose and the shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...motion.kinematics import forward_kinematics
from ...motion.mirror import mirror_joints
from ...motion.rotations import cross_matrix, rotate, rotvec_to_matrix
from ...motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT, PARENTS, Skeleton
from ...motion.transforms import compute_swing
from .landmarks import Landmark


class Limb(NamedTuple):
    """Three joints, the limb's direction in a T-pose, and the axis about which its middle joint bends."""

    top: int
    middle: int
    end: int
    direction: np.ndarray
    hinge: np.ndarray


_LEFT, _UP, _ = np.eye(3)
LEGS, ARMS = (
    tuple(
        Limb(JOINT[f"{side}_{top}"], JOINT[f"{side}_{middle}"], JOINT[f"{side}_{end}"], direction, hinge)
        for side, direction, hinge in sides
    )
    for top, middle, end, sides in (
        ("hip", "knee", "ankle", (("left", -_UP, _LEFT), ("right", -_UP, _LEFT))),
        ("shoulder", "elbow", "wrist", (("left", _LEFT, -_UP), ("right", -_LEFT, _UP))),
    )
)


def aim_arm(arm: Limb, directions: np.ndarray, twist_degrees: tuple[float, float]) -> np.ndarray:
    """(T, 3, 3) the shoulder's usual rotation for `directions` (T, 3). The twists are for level and raised."""
    level, raised = np.radians(twist_degrees)
    twists = np.outer(level + (raised - level) * directions[:, 1], _LEFT)
    return compute_swing(arm.direction, directions) @ rotvec_to_matrix(twists)


def _build_straight_offsets() -> np.ndarray:
    offsets = Skeleton.mean().offsets
    offsets = (offsets + mirror_joints(offsets)) / 2
    for limb in (*LEGS, *ARMS):
        for joint in (limb.middle, limb.end):
            offsets[joint] = np.linalg.norm(offsets[joint]) * limb.direction
    return offsets


STRAIGHT_OFFSETS = _build_straight_offsets()
"""(22, 3) the average adult's bones, made symmetric and with straight limbs, so that knees and elbows are hinges."""


class PoseTrack(NamedTuple):
    """The pelvis's position (T, 3) and rotation (T, 3, 3), and rotation vectors (T, 22, 3) with zeros for it."""

    root: np.ndarray
    heading: np.ndarray
    rotvecs: np.ndarray

    def select(self, frames: slice | np.ndarray) -> "PoseTrack":
        return PoseTrack(*(values[frames] for values in self))

    def to_rotations(self) -> np.ndarray:
        rotations = rotvec_to_matrix(self.rotvecs)
        rotations[:, 0] = self.heading
        return rotations


@dataclass(frozen=True, eq=False)
class MarkedBody:
    """A *shape* (22 + M, 3) holds the bones, and then the offsets of the M landmarks."""

    landmarks: Sequence[Landmark]

    @cached_property
    def anchors(self) -> np.ndarray:
        return np.array([landmark.anchor for landmark in self.landmarks])

    @cached_property
    def carriers(self) -> np.ndarray:
        return np.array([landmark.carrier for landmark in self.landmarks])

    @cached_property
    def average_shape(self) -> np.ndarray:
        return np.concatenate([STRAIGHT_OFFSETS, [landmark.offset for landmark in self.landmarks]])

    @cached_property
    def are_joints(self) -> bool:
        """Whether the landmarks are a rig's joints, and not keypoints or markers on a person."""
        return not self.average_shape[JOINT_COUNT:].any()

    @cached_property
    def rest_points(self) -> np.ndarray:
        """(M, 3) the landmarks of the average shape at rest, from the pelvis."""
        return ANCESTRY[self.anchors] @ STRAIGHT_OFFSETS + self.average_shape[JOINT_COUNT:]

    @cached_property
    def moving_joints(self) -> np.ndarray:
        """The K joints whose rotation moves a landmark, the pelvis first."""
        is_off_joint = self.average_shape[JOINT_COUNT:].any(1)
        movers = np.where(is_off_joint, self.carriers, np.maximum(np.array(PARENTS)[self.anchors], 0))
        return np.flatnonzero(ANCESTRY[movers].any(0))

    def place(self, track: PoseTrack, shape: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The landmarks (T, M, 3), and the joints' world positions and rotations."""
        joints, world = forward_kinematics(track.to_rotations(), track.root, shape[:JOINT_COUNT])
        return joints[:, self.anchors] + rotate(world[:, self.carriers], shape[JOINT_COUNT:]), joints, world

    def differentiate_by_pose(
        self, track: PoseTrack, points: np.ndarray, joints: np.ndarray, world: np.ndarray
    ) -> np.ndarray:
        """(T, M, 3, 3 + 3 K) by the root, a turn of the pelvis in its own frame, and the other rotation vectors."""
        moving = self.moving_joints
        axes = (world[:, moving] @ _compute_right_jacobians(track.rotvecs[:, moving])).transpose(2, 0, 1, 3)[:, :, None]
        levers = (points[:, :, None] - joints[:, None, moving]) * ANCESTRY[self.carriers][:, moving, None]
        levers = np.moveaxis(levers, -1, 0)[..., None]
        jacobian = np.empty((*points.shape, 1 + len(moving), 3))
        jacobian[..., 0, :] = np.eye(3)
        for row, (first, second) in enumerate(((1, 2), (2, 0), (0, 1))):
            jacobian[:, :, row, 1:] = axes[first] * levers[second] - axes[second] * levers[first]
        return jacobian.reshape(*points.shape, -1)

    def differentiate_by_shape(self, world: np.ndarray) -> np.ndarray:
        """(T, M, 3, 3 (22 + M))."""
        effect = np.concatenate([ANCESTRY[self.anchors], np.eye(len(self.landmarks))], axis=1)
        effect[:, 0] = 0
        frames = world[:, [0, *PARENTS[1:], *self.carriers]].swapaxes(1, 2)
        return (effect[:, None, :, None] * frames[:, None]).reshape(len(world), len(effect), 3, -1)


def _compute_right_jacobians(rotvecs: np.ndarray) -> np.ndarray:
    """(..., 3, 3) from a change of each rotation vector to the turn that it makes in the joint's own frame."""
    angles, cross = np.linalg.norm(rotvecs, axis=-1)[..., None, None] + 1e-4, cross_matrix(rotvecs)
    return np.eye(3) - (1 - np.cos(angles)) / angles**2 * cross + (angles - np.sin(angles)) / angles**3 * cross @ cross
