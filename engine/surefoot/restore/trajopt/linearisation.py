"""The optimiser's unknowns, and how the body's points move with them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.rotations import rotvec_to_matrix, transpose
from ...core.motion.skeleton import ANCESTRY, JOINT_COUNT, JOINT_NAMES
from ...core.scene.body import Body
from ...core.scene.terrain import evaluate_planes

# The rest-space axes about which each joint may be corrected. Leaving out those that no contact needs keeps knees and
# elbows hinges, and more than halves the cost of a step.
_FREE_AXES = {
    "pelvis": "xyz", "spine1": "xyz", "spine2": "xyz", "spine3": "xyz", "neck": "xz", "head": "",
    "hip": "xyz", "knee": "x", "ankle": "xyz", "foot": "x",
    "collar": "", "shoulder": "xyz", "elbow": "y", "wrist": "yz",
}  # fmt: skip
TURN_JOINTS, TURN_AXES = np.array(
    [(joint, "xyz".index(axis)) for joint, name in enumerate(JOINT_NAMES) for axis in _FREE_AXES[name.split("_")[-1]]]
).T
SHIFTS, TURNS = slice(0, 3), slice(3, None)
UNKNOWNS = 3 + len(TURN_JOINTS)
"""For each frame: the root's shift in the world, then turns in each joint's own frame."""
_MOVED_BY = ANCESTRY[:, [0, 0, 0, *TURN_JOINTS]]
LANDMARKS = np.array([index for index, name in enumerate(JOINT_NAMES) if name.endswith(
    ("pelvis", "head", "knee", "ankle", "foot", "elbow", "wrist")
)])  # fmt: skip
"""The joints whose positions stand for the pose, pelvis first."""


class Linearisation:
    """The motion about which one Gauss-Newton step is linearised, with the kinematics that its terms share.

    planes: (T, 42, 3) the ground under each point, as `ContactPlan.ground` gives it. None for the floor.
    heights: (T, 42) of the skin above that ground.
    under: (T, 42, 3) the place on the ground below each point.
    uphill: (T, 42, 3) the gradient of each height.
    """

    def __init__(self, body: Body, motion: Motion, planes: np.ndarray | None = None) -> None:
        self.body, self.motion, self.planes = body, motion, planes
        self.joints, self.rotations = motion.in_world()
        self.points = body.carry(self.joints, self.rotations)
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
        rotations = self.motion.rotations @ rotvec_to_matrix(turns)
        moved = replace(self.motion, rotations=rotations, root=self.motion.root + step[:, SHIFTS])
        return Linearisation(self.body, moved, self.planes)

    @cached_property
    def _twists(self) -> np.ndarray:
        """(T, 6, UNKNOWNS): the linear motion at the origin, then the angular motion, that each unknown causes."""
        axes = transpose(self.rotations)[:, TURN_JOINTS, TURN_AXES]
        twists = np.zeros((len(axes), 6, UNKNOWNS))
        twists[:, :3, SHIFTS] = np.eye(3)
        twists[:, :, TURNS] = transpose(np.concatenate([np.cross(self.joints[:, TURN_JOINTS], axes), axes], axis=-1))
        return twists

    def jacobian(
        self, carriers: np.ndarray, places: np.ndarray, directions: np.ndarray, frames: slice = slice(None)
    ) -> np.ndarray:
        """(T, R, UNKNOWNS): how `places` (T, R, 3), fixed to the joints `carriers`, move along `directions`."""
        directions = np.broadcast_to(directions, places.shape)
        rows = np.concatenate([directions, np.cross(places, directions)], axis=-1) @ self._twists[frames]
        rows *= _MOVED_BY[carriers]
        return rows

    @cached_property
    def landmark_jacobian(self) -> np.ndarray:
        """(T, 3 x landmarks, UNKNOWNS)."""
        carriers = np.repeat(LANDMARKS, 3)
        return self.jacobian(carriers, self.joints[:, carriers], np.tile(np.eye(3), (len(LANDMARKS), 1)))

    def weighted_jacobian(self, weights: np.ndarray) -> np.ndarray:
        """(T, 3, UNKNOWNS): how the sum over the body's points of `weights` (42,) times the point changes."""
        carried = weights[:, None] * _MOVED_BY[self.body.point_joints]
        linear, angular = self._twists[:, :3], self._twists[:, 3:]
        return carried.sum(0) * linear + np.cross(angular, transpose(self.points) @ carried, axis=1)

    def moment_jacobian(self, levers: np.ndarray, frames: slice) -> np.ndarray:
        """(T, 3, UNKNOWNS): how the sum over the body's points of `levers` (T, 42, 3) x the point changes."""
        # l x (v + w x p) = l x v + w (l . p) - p (l . w), so each unknown needs only its points' sums of l and of p l'.
        carried, levers = _MOVED_BY[self.body.point_joints].astype(float), np.ascontiguousarray(transpose(levers))
        products = np.ascontiguousarray(transpose(self.points[frames]))[:, :, None] * levers[:, None]
        sums, moments = (
            (each.reshape(-1, len(carried)) @ carried).reshape(*each.shape[:-1], -1) for each in (levers, products)
        )
        linear, angular = self._twists[frames, :3], self._twists[frames, 3:]
        turning = angular * np.einsum("tiiu->tu", moments)[:, None] - np.einsum("tiju,tju->tiu", moments, angular)
        return np.cross(sums, linear, axis=1) + turning
