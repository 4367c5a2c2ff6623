"""The optimiser's unknowns, and how the body's points move with them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec, transpose
from ...core.motion.skeleton import ANCESTRY, JOINT_COUNT, JOINT_NAMES, PARENTS
from ...core.scene.body import Body
from ...core.scene.terrain import evaluate_planes
from .pose_kernels import fill_twists, pose_body, turn_joints

# The rest-space axes about which each joint may be corrected. Leaving out those that no contact needs keeps knees and
# elbows hinges, and more than halves the cost of a step.
_FREE_AXES = {
    "pelvis": "xyz", "spine1": "xyz", "spine2": "xyz", "spine3": "xyz", "neck": "xz", "head": "",
    "hip": "xyz", "knee": "x", "ankle": "xyz", "foot": "x",
    "collar": "", "shoulder": "xyz", "elbow": "y", "wrist": "yz",
}  # fmt: skip
TURN_JOINTS, TURN_AXES = np.array(
    [(joint, "xyz".index(axis)) for joint, name in enumerate(JOINT_NAMES) for axis in _FREE_AXES[name.split("_")[-1]]]
).T.copy()
SHIFTS, TURNS = slice(0, 3), slice(3, None)
UNKNOWNS = 3 + len(TURN_JOINTS)
"""For each frame: the root's shift in the world, then turns in each joint's own frame."""
UNKNOWN_JOINTS = np.array([0, 0, 0, *TURN_JOINTS])
"""The joint that each unknown moves, with all that hangs from it. Parents come before their children."""
MOVED_BY = ANCESTRY[:, UNKNOWN_JOINTS].astype(bool)
"""(22, UNKNOWNS) whether each unknown moves what is fixed to each joint."""
LANDMARKS = np.array([index for index, name in enumerate(JOINT_NAMES) if name.endswith(
    ("pelvis", "head", "knee", "ankle", "foot", "elbow", "wrist")
)])  # fmt: skip
"""The joints whose positions stand for the pose, pelvis first."""
_PARENTS = np.array(PARENTS)


def _for_kernel(values: np.ndarray) -> np.ndarray:
    """numba would compile anew for any other kind of array."""
    return np.require(values, float, ("C", "W"))


class Linearisation:
    """The motion about which one Gauss-Newton step is linearised, with the kinematics that its terms share.

    planes: (T, 42, 3) the ground under each point, as `ContactPlan.ground` gives it. None for the floor.
    heights: (T, 42) of the skin above that ground.
    under: (T, 42, 3) the place on the ground below each point.
    uphill: (T, 42, 3) the gradient of each height.
    """

    def __init__(self, body: Body, motion: Motion, planes: np.ndarray | None = None) -> None:
        self.body, self.motion, self.planes = body, motion, planes
        self.joints, self.rotations = np.empty(motion.rotations.shape[:3]), np.empty(motion.rotations.shape)
        self.points = np.empty((len(motion), *body.point_offsets.shape))
        tree = _PARENTS, _for_kernel(motion.skeleton.offsets), body.point_joints, body.point_offsets
        local, root = _for_kernel(motion.rotations), _for_kernel(motion.root)
        pose_body(local, root, *tree, self.joints, self.rotations, self.points)
        self.heights = body.heights(self.points)
        self.under = self.points * [1, 1, 0]
        self.uphill = np.broadcast_to([0.0, 0.0, 1.0], self.points.shape)
        if planes is not None:
            self.under[..., 2] = evaluate_planes(planes, self.points)
            self.uphill = self.uphill - planes * [1, 1, 0]
            self.heights -= self.under[..., 2] + body.point_radii * (np.linalg.norm(self.uphill, axis=-1) - 1)

    def stepped(self, step: np.ndarray) -> "Linearisation":
        """The linearisation after the unknowns have changed by `step` (T, UNKNOWNS)."""
        turns = np.zeros((len(step), JOINT_COUNT, 3))
        turns[:, TURN_JOINTS, TURN_AXES] = step[:, TURNS]
        before, rotations = _for_kernel(self.motion.rotations), np.empty(self.rotations.shape)
        turn_joints(before.reshape(-1, 3, 3), turns.reshape(-1, 3), rotations.reshape(-1, 3, 3))
        moved = replace(self.motion, rotations=rotations, root=self.motion.root + step[:, SHIFTS])
        return Linearisation(self.body, moved, self.planes)

    @cached_property
    def turns(self) -> np.ndarray:
        """(T, UNKNOWNS - 3) radians from the rest pose, about the axis of each unknown."""
        return matrix_to_rotvec(self.motion.rotations)[:, TURN_JOINTS, TURN_AXES]

    @cached_property
    def spins(self) -> np.ndarray:
        """(T - 1, 22, 3) each joint's turn in the world from one frame to the next."""
        return matrix_to_rotvec(self.rotations[1:] @ transpose(self.rotations[:-1]))

    @cached_property
    def twists(self) -> np.ndarray:
        """(T, UNKNOWNS, 6): the linear motion at the root, then the angular motion, that each unknown causes."""
        twists = np.zeros((len(self.joints), UNKNOWNS, 6))
        twists[:, SHIFTS, :3] = np.eye(3)
        fill_twists(self.joints, self.rotations, TURN_JOINTS, TURN_AXES, twists)
        return twists

    def jacobian(
        self, carriers: np.ndarray, places: np.ndarray, directions: np.ndarray, frames: slice | np.ndarray = slice(None)
    ) -> np.ndarray:
        """(T, R, UNKNOWNS): how `places` (T, R, 3), fixed to the joints `carriers`, move along `directions`."""
        directions, arms = np.broadcast_to(directions, places.shape), places - self.motion.root[frames, None]
        rows = np.concatenate([directions, np.cross(arms, directions)], axis=-1) @ transpose(self.twists[frames])
        rows *= MOVED_BY[carriers]
        return rows
