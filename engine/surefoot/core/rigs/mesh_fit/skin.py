"""A character's mesh, as points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...motion.skeleton import JOINT, JOINT_COUNT, PARENTS
from ...scene.body import Capsule
from ..incremental import Incremental

TRUNK = [JOINT[name] for name in ("pelvis", "spine1", "spine2", "spine3", "left_collar", "right_collar")]


def is_adjacent(joint: int, others: np.ndarray) -> np.ndarray:
    """Which of `others` are the joint, its parent or its children, or share the trunk with it."""
    kin = (others == joint) | (others == PARENTS[joint]) | (np.take(PARENTS, others) == joint)
    return np.asarray(kin | (np.isin(others, TRUNK) & (joint in TRUNK)))


class Skin(NamedTuple):
    """`vertices` (V, 3) in the skeleton's rest space, and the joint (V,) that moves each the most."""

    vertices: np.ndarray
    joints: np.ndarray

    def on(self, *joints: int) -> np.ndarray:
        return self.vertices[np.isin(self.joints, joints)]

    def near(self, capsules: Sequence[Capsule], reach: float) -> Incremental["Skin"]:
        """Without what is further than `reach` from the axis of every capsule on its part of the body."""
        near = np.zeros(len(self.joints), bool)
        for capsule in capsules:
            yield
            rows = np.flatnonzero(is_adjacent(capsule.joint, np.arange(JOINT_COUNT))[self.joints] & ~near)
            away, axis = self.vertices[rows] - capsule.ends[0], capsule.ends[1] - capsule.ends[0]
            along = np.clip(away @ axis / (axis @ axis), 0, 1)
            near[rows] |= np.linalg.norm(away - np.outer(along, axis), axis=1) < reach
        return Skin(self.vertices[near], self.joints[near])
