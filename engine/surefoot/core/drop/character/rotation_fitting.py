"""Joint rotations from particles, which show where a bone points but not how it is twisted.

Each bone points exactly at its child. Its twist is carried over from the last step. It turns at a limited rate toward
what the particles suggest (the line of the hips, the plane of a bent knee, a level sole) and toward a guide pose.
"""

import math

import numpy as np

from ...motion.kinematics import BonePoints, world_to_local
from ...motion.rotations import cross_matrix, matrix_to_rotvec, rotate, rotvec_to_matrix, transpose
from ...motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT
from ...scene.body import Body
from ..settings import PoseSettings
from .particles import (
    ANKLES,
    BALLS,
    COLLARS,
    ELBOWS,
    HIPS,
    KNEES,
    PARENT,
    SHOULDERS,
    UP,
    WRISTS,
    clamp_norm,
    cross,
    norm,
    normalise,
)

_PELVIS, _SPINE1, _SPINE2, _CHEST, _NECK, _HEAD = (
    JOINT[name] for name in ("pelvis", "spine1", "spine2", "spine3", "neck", "head")
)
_TIPS = np.array([*BALLS, _HEAD, *WRISTS])
"""The joints that have no child to point at: the toes, the head and the hands."""
_TIP_DIRECTIONS = np.array([[0.0, 0, 1], [0, 0, 1], [0, 1, 0], [1, 0, 0], [-1, 0, 0]])
_TIP_CAPSULES = ("left_toes", "right_toes", "head", "left_hand", "right_hand")
_UPPERS, _LOWERS = np.array([*HIPS, *SHOULDERS]), np.array([*KNEES, *ELBOWS])
_AT, _SUM = np.eye(JOINT_COUNT), np.ones((3, 1))
_ANKLES, _BETWEEN_ANKLES = slice(ANKLES[0], ANKLES[1] + 1), _AT[ANKLES].mean(0)
_TWISTED_BY_HINGES = _AT[:, _UPPERS] + _AT[:, _LOWERS] * [1, 1, 0, 0]
"""(22, 4) the bones whose twist the plane of each knee and elbow shows. A forearm twists by itself."""


def _make_direction_maps() -> tuple[np.ndarray, np.ndarray]:
    """Two (22, 22) maps from positions: to the direction of each bone, and to a direction across it in the trunk."""
    along, across = np.zeros((2, JOINT_COUNT, JOINT_COUNT))
    along[PARENT[1:]] = _AT[1:] - _AT[PARENT[1:]]
    along[_TIPS] = along[PARENT[_TIPS]]
    hips, collars = _AT[HIPS[0]] - _AT[HIPS[1]], _AT[COLLARS[0]] - _AT[COLLARS[1]]
    chest = collars + 0.15 * (_AT[SHOULDERS[0]] - _AT[SHOULDERS[1]])
    along[_PELVIS], along[_CHEST] = hips, _AT[_NECK] - _AT[_CHEST]
    across[_PELVIS], across[_CHEST] = _AT[_SPINE1] - _AT[HIPS].mean(0), chest
    across[_SPINE1], across[_SPINE2], across[COLLARS] = 2 * hips + chest, hips + 2 * chest, along[_CHEST]
    return along, across


_ALONG, _ACROSS = _make_direction_maps()
_IS_TRUNK = abs(_ACROSS).sum(1, keepdims=True) > 0
"""(22, 1) the bones whose twist the particles do show."""
_TRUNK_WEIGHTS = np.where(_IS_TRUNK, 2.0, 0.0)
_TRUNK_WEIGHTS[[_PELVIS, _CHEST]] = 100


def _orthogonalise(along: np.ndarray, side: np.ndarray) -> np.ndarray:
    return normalise(side - along * (side * along).dot(_SUM))


def _make_frames(along: np.ndarray, side: np.ndarray) -> np.ndarray:
    """(N, 3, 3) whose rows are `along`, the part of `side` perpendicular to it, and their cross product."""
    side = _orthogonalise(along, side + 1e-9)
    return np.concatenate([along, side, cross(along, side)], axis=1).reshape(-1, 3, 3)


def limit_joint_speeds(local: np.ndarray, last: np.ndarray, fastest: float) -> np.ndarray:
    """`local` (22, 3, 3) with no joint more than `fastest` radians from `last`; the same array if none is."""
    too_fast = (local * last).sum((1, 2)) < 1 + 2 * math.cos(fastest)
    if not np.count_nonzero(too_fast):
        return local
    local = local.copy()
    turns = matrix_to_rotvec(transpose(last[too_fast]) @ local[too_fast])
    local[too_fast] = last[too_fast] @ rotvec_to_matrix(clamp_norm(turns, fastest))
    return local


class RotationFitter:
    def __init__(self, body: Body, tuning: PoseSettings) -> None:
        skeleton = body.skeleton
        self._tuning, self._guide_weights = tuning, np.where(_IS_TRUNK, 0.0, tuning.guide_weight)
        self._twist_limits = np.where(_IS_TRUNK, 2 * tuning.fastest_twist, tuning.fastest_twist)
        self._joints, self._size = BonePoints(PARENT, skeleton.offsets, ANCESTRY), skeleton.size
        along = normalise(_ALONG @ skeleton.joints)
        along[_TIPS] = _TIP_DIRECTIONS
        side = np.where(_IS_TRUNK, _ACROSS @ skeleton.joints, [1.0, 0, 0])
        side[[*SHOULDERS, *ELBOWS, *WRISTS]] = [[0, -1, 0], [0, 1, 0]] * 3  # the elbows' hinges
        self._rest = _make_frames(along, side)
        self._side = self._rest[:, 1].copy()
        self._rest_lowers = self._rest[_LOWERS, 0]
        self._rest_tips, self._rest_soles = self._rest[_TIPS], self._rest[ANKLES, :2, 0].tolist()
        hinges = self._side[_UPPERS]
        self._off_hinges = (np.eye(3) - hinges[:, :, None] * hinges[:, None]) @ cross_matrix(self._rest[_UPPERS, 0])
        """(4, 3, 3) from the direction of a shin or a forearm to its bend, less the part about its hinge."""
        tips = body.points_of(*_TIP_CAPSULES).reshape(-1, 2)
        offsets, radii = body.point_offsets[tips] / self._size, body.point_radii[tips] / self._size
        radii[:2] -= offsets[:2, :, 1]  # the toes' depth is measured from their joint
        self._tip_lengths = np.maximum((offsets * _TIP_DIRECTIONS[:, None]).sum(2).max(1), 1e-3)
        self._tip_radii = radii.max(1)

    def locate_joints(self, world: np.ndarray) -> np.ndarray:
        """(22, 3) the joints' positions relative to the pelvis, for world rotations (22, 3, 3)."""
        return self._joints.locate(world)

    def place_root(self, positions: np.ndarray, world: np.ndarray) -> np.ndarray:
        """(3,) the pelvis's position that puts the ankles nearest to their particles."""
        return np.asarray(_BETWEEN_ANKLES.dot(positions - self.locate_joints(world)))

    def _level_soles(self, along: np.ndarray, side: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """(2, 3) each foot's `side` vector, rolled so that the sole lies across ground with these `normals`."""
        third = cross(along, side)
        rises, shares = (np.array([along, side, third]) * normals).sum(2).T.tolist(), []
        for (along_rise, side_rise, third_rise), (along_share, side_share) in zip(rises, self._rest_soles, strict=True):
            tilt, leverage = along_share * along_rise + side_share * side_rise, side_share * third_rise
            weight = self._tuning.sole_weight * max(leverage, 0) ** 3  # a foot that points down cannot be levelled
            shares.append((weight * leverage, weight * tilt))
        levers = np.array(shares)
        return np.asarray(levers[:, :1] * side - levers[:, 1:] * third)

    def fit(
        self,
        positions: np.ndarray,
        last: tuple[np.ndarray, np.ndarray],
        guide: np.ndarray,
        sole_normals: np.ndarray,
        tip_floors: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Local and world rotations (22, 3, 3), given the `last` step's two and the `guide`'s local ones.

        sole_normals: (2, 3) the ground's normal under each foot, scaled by how much the sole should follow it.
        tip_floors: (5,) heights that the toes, the head and the hands stay above.
        """
        last_local, last_world = last
        along = normalise(_ALONG.dot(positions))
        side = _orthogonalise(along, rotate(last_world, self._side))
        wanted = side + _TRUNK_WEIGHTS * normalise(_ACROSS.dot(positions))
        wanted += self._guide_weights * rotate(last_world.take(PARENT, 0), rotate(guide, self._side))
        # The guide's knees and elbows also bend a little off their hinges. That must not be mistaken for twist.
        off = rotate(self._off_hinges, rotate(guide.take(_LOWERS, 0), self._rest_lowers))
        hinges = cross(along.take(_UPPERS, 0), along.take(_LOWERS, 0)) - rotate(last_world.take(_UPPERS, 0), off)
        wanted += _TWISTED_BY_HINGES.dot(hinges * (self._tuning.hinge_weight * norm(hinges)))
        wanted[_ANKLES] += self._level_soles(along[_ANKLES], side[_ANKLES], sole_normals)
        side = side + clamp_norm(_orthogonalise(along, wanted) - side, self._twist_limits)
        world = transpose(_make_frames(along, side)) @ self._rest

        # The tips ease toward the guide, and are tilted up where they would enter the ground.
        tips = last_local.take(_TIPS, 0)
        tips += self._tuning.tip_return * (guide.take(_TIPS, 0) - tips)
        tips = self._rest_tips @ transpose(world.take(PARENT[_TIPS], 0) @ tips)
        along = normalise(tips[:, 0])
        lowest = ((tip_floors - positions[_TIPS, 2]) / self._size + self._tip_radii) / self._tip_lengths
        if np.count_nonzero((raised := np.minimum(lowest, 0.15) - along[:, 2]) > 0):
            raised = np.minimum(np.maximum(raised, 0), 2 * self._tuning.fastest_twist)[:, None]
            along = normalise(along + raised * (UP - along * along[:, 2:]) / np.maximum(1 - along[:, 2:] ** 2, 0.5))
        world[_TIPS] = transpose(_make_frames(along, tips[:, 1])) @ self._rest_tips

        return world_to_local(world), world
