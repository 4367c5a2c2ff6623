"""The 22 body joints that SMPL, SMPL-H and SMPL-X share."""

from dataclasses import dataclass

import numpy as np

from ..errors import SurefootError

# Name, parent, and the neutral SMPL-X body's rest position in millimetres.
_JOINTS = (
    ("pelvis", None, (3.1, -351.4, 12.0)),
    ("left_hip", "pelvis", (61.3, -444.2, -14.0)),
    ("right_hip", "pelvis", (-60.1, -455.3, -9.2)),
    ("spine1", "pelvis", (0.4, -241.5, -15.6)),
    ("left_knee", "left_hip", (116.0, -822.9, -23.4)),
    ("right_knee", "right_hip", (-104.4, -817.7, -26.0)),
    ("spine2", "spine1", (9.8, -109.7, -21.5)),
    ("left_ankle", "left_knee", (72.6, -1226.0, -55.2)),
    ("right_ankle", "right_knee", (-88.9, -1228.4, -46.2)),
    ("spine3", "spine2", (-1.5, -57.4, 6.9)),
    ("left_foot", "left_ankle", (119.8, -1284.0, 63.0)),
    ("right_foot", "right_ankle", (-127.7, -1286.8, 72.8)),
    ("neck", "spine3", (-13.7, 107.7, -24.7)),
    ("left_collar", "spine3", (44.8, 27.5, -0.3)),
    ("right_collar", "spine3", (-49.2, 26.9, -6.5)),
    ("head", "neck", (11.1, 268.2, -4.0)),
    ("left_shoulder", "left_collar", (164.1, 85.2, -15.8)),
    ("right_shoulder", "right_collar", (-151.8, 80.4, -19.1)),
    ("left_elbow", "left_shoulder", (418.2, 13.1, -58.2)),
    ("right_elbow", "right_shoulder", (-422.9, 43.9, -45.6)),
    ("left_wrist", "left_elbow", (670.2, 36.3, -60.7)),
    ("right_wrist", "right_elbow", (-672.2, 39.4, -60.9)),
)
JOINT_NAMES = tuple(name for name, _, _ in _JOINTS)
JOINT = {name: index for index, name in enumerate(JOINT_NAMES)}
JOINT_COUNT = len(JOINT_NAMES)
PARENTS = tuple(JOINT[parent] if parent else -1 for _, parent, _ in _JOINTS)
PARENT_OR_SELF = np.array([0, *PARENTS[1:]])
"""(22,) each joint's parent; the pelvis is its own."""
_MEAN_JOINTS = np.array([position for _, _, position in _JOINTS]) / 1000

SHORTEST_BONE = 1e-3
"""Metres."""
CAPSULE_COUNT = 21


def _build_ancestry() -> np.ndarray:
    ancestry = np.eye(JOINT_COUNT)
    for joint, parent in enumerate(PARENTS[1:], start=1):
        ancestry[joint] += ancestry[parent]
    return ancestry


ANCESTRY = _build_ancestry()
"""(22, 22) 1 where the column's joint is the row's, or carries it."""


def _head_to_ankle(joints: np.ndarray) -> float:
    return float(np.linalg.norm(joints[JOINT["head"]] - joints[JOINT["left_ankle"]]))


@dataclass(frozen=True, eq=False)
class Skeleton:
    """`joints` (22, 3): the rest pose in metres, in SMPL's rest space (Y up, facing +Z, left is +X).

    `capsules` (21, 7): if the body was fitted to a mesh, each capsule's two ends, from its joint, and its radius.
    """

    joints: np.ndarray
    capsules: np.ndarray | None = None

    def __post_init__(self) -> None:
        if self.joints.shape != (JOINT_COUNT, 3) or not np.isfinite(self.joints).all():
            raise SurefootError(f"The skeleton must hold {JOINT_COUNT} finite joint positions. Export it again.")
        if (capsules := self.capsules) is not None and not (
            capsules.shape == (CAPSULE_COUNT, 7) and np.isfinite(capsules).all() and (capsules[:, 6] > 0).all()
        ):
            raise SurefootError(f"The fitted body must hold {CAPSULE_COUNT} finite capsules. Export it again.")
        for joint in np.flatnonzero(np.linalg.norm(self.offsets, axis=1) < SHORTEST_BONE):
            if joint:
                raise SurefootError(
                    f"The bone from {JOINT_NAMES[PARENTS[joint]]} to {JOINT_NAMES[joint]} has zero length. "
                    "Move the two joints apart in the rest pose."
                )

    @classmethod
    def mean(cls) -> "Skeleton":
        """An average adult, for files that do not carry their own skeleton."""
        return cls(_MEAN_JOINTS.copy())

    def scaled(self, factor: float) -> "Skeleton":
        return Skeleton(self.joints * factor, None if self.capsules is None else self.capsules * factor)

    @property
    def offsets(self) -> np.ndarray:
        """(22, 3) from each joint's parent to it; zero for the pelvis."""
        return self.joints - self.joints.take(PARENT_OR_SELF, 0)

    @property
    def size(self) -> float:
        """Stature as a multiple of the average adult's."""
        return _head_to_ankle(self.joints) / _head_to_ankle(_MEAN_JOINTS)
