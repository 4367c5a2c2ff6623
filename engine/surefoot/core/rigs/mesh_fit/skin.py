"""A character's mesh, as vertices that are each assigned to one joint."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...motion.leg_ik import ANKLES, KNEES
from ...motion.skeleton import JOINT, JOINT_COUNT, PARENTS
from ...scene.body import Capsule
from ..incremental import Incremental

TRUNK = [JOINT[name] for name in ("pelvis", "spine1", "spine2", "spine3", "left_collar", "right_collar")]


def is_adjacent(joint: int, others: np.ndarray) -> np.ndarray:
    """For each of `others`, whether it is `joint`, its parent or its child, or both are in the trunk."""
    is_linked = (others == joint) | (others == PARENTS[joint]) | (np.take(PARENTS, others) == joint)
    return np.asarray(is_linked | (np.isin(others, TRUNK) & (joint in TRUNK)))


class Skin(NamedTuple):
    """`vertices` (V, 3) in the skeleton's rest space, and `joints` (V,), the joint with the most weight on each.

    weights: (V, 22) every joint's, if they are known.
    """

    vertices: np.ndarray
    joints: np.ndarray
    weights: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Skin":
        return Skin(self.vertices[rows], self.joints[rows], None if self.weights is None else self.weights[rows])

    def select(self, *joints: int) -> np.ndarray:
        """(N, 3) the vertices of these joints."""
        return self.vertices[np.isin(self.joints, joints)]

    def find_heels(self, rest_joints: np.ndarray) -> np.ndarray:
        """(V,) the shins' vertices that are under their ankles."""
        return np.asarray(((self.joints[:, None] == KNEES) & (self.vertices[:, 1:2] < rest_joints[ANKLES, 1])).any(1))

    def find_near(self, capsules: Sequence[Capsule], distance: float, bulk: float) -> Incremental[np.ndarray]:
        """(V,) whether each vertex is near the axis of a capsule on their own or an adjacent joint.

        Near is within `distance` or, for a stout part, `bulk` times its median. A hand may hold more than its own bulk.
        """
        nearest = np.full(len(self.joints), np.inf)
        for capsule in capsules:
            yield
            rows = np.flatnonzero(is_adjacent(capsule.joint, np.arange(JOINT_COUNT))[self.joints])
            offsets, axis = self.vertices[rows] - capsule.ends[0], capsule.ends[1] - capsule.ends[0]
            along = np.clip(offsets @ axis / (axis @ axis), 0, 1)
            nearest[rows] = np.minimum(nearest[rows], np.linalg.norm(offsets - np.outer(along, axis), axis=1))
        limits = np.full(JOINT_COUNT, distance)
        for joint in set(np.unique(self.joints)) - {JOINT["left_wrist"], JOINT["right_wrist"]}:
            limits[joint] = max(distance, bulk * np.median(nearest[self.joints == joint]))
        return nearest < limits[self.joints]

    def split_limb(self, rest_joints: np.ndarray, end: int) -> "Skin":
        """Give the wrist or ankle `end`, which has no bone, the vertices of its limb that reach beyond it."""
        lower = PARENTS[end]
        is_beyond = (self.vertices - rest_joints[end]) @ (rest_joints[end] - rest_joints[lower]) > 0
        return self._replace(joints=np.where(is_beyond & (self.joints == lower), end, self.joints))
