"""The pose that is shown for a character's particles. No joint snaps, and off its feet none leaves its range."""

import numpy as np

from ...motion.kinematics import local_to_world
from ...motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from ...scene.anatomy import JOINT_RANGES
from ..state import CharacterState, Drive
from ..surroundings import Surroundings
from .joint_stiffness import hold_stiff_knees
from .particle_body import ParticleBody
from .particles import ANKLES, ELBOWS, IS_ANCESTOR, MASS_SHARES, PARENT, SHOULDERS, UP, clamp_norm, cross, norm
from .rotation_fitting import limit_joint_speeds


def fit_pose(
    body: ParticleBody, state: CharacterState, ground: Surroundings, drive: Drive, positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Local and world rotations (22, 3, 3) and the root (3,), for the particles' `positions` a step after `state`."""
    settings, fitter = body.settings, body.fitter
    tip_floors = np.full(5, max(state.ground_height, body.floor_height))
    tip_floors[:2] = (
        ground.heights[2:] + drive.is_balanced * settings.feet.swing_clearance * body.size * ~drive.down[2:]
    )
    sole_normals = ground.normals[2:] * _weigh_levelling(body, state, ground, drive, positions)[:, None]
    fitted, world = fitter.fit(positions, (state.local, state.world), drive.guide, sole_normals, tip_floors)
    local = limit_joint_speeds(hold_stiff_knees(body, state, fitted), state.local, settings.pose.fastest_joint)
    if drive.is_balanced:
        root, world = fitter.place_root(positions, world), world if local is fitted else local_to_world(local)
        if body.skeleton.capsules is not None:  # a fitted shoe's corners reach further than the particles do
            points = body.capsule_body.carry(root + fitter.locate_joints(world)[None], world[None])[0]
            root = _lift_out_of_floor(body, root, points)
        return local, world, root
    if not settings.contact_and_range:
        world = local_to_world(local)
        return local, world, _match_centre_of_mass(body, world, positions)[0][0]

    local = _clamp_to_range(local, state.local)
    world = local_to_world(local)
    joints, points = _match_centre_of_mass(body, world, positions)
    if (raised := _raise_sunken_arms(body, local, world, joints, points)) is not local:
        local = _clamp_to_range(limit_joint_speeds(raised, state.local, settings.pose.fastest_joint), state.local)
        world = local_to_world(local)
        joints, points = _match_centre_of_mass(body, world, positions)
    return local, world, _lift_out_of_floor(body, joints[0], points)


def _clamp_to_range(local: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Rotations (22, 3, 3) with none past an athlete's range, or further past it than it was in `last`."""
    turns, before = matrix_to_rotvec(np.array([local, last]))
    # Past half a turn a rotation vector flips, and would be stopped by the limit on the other side.
    flipped = (turns * before).sum(1, keepdims=True) < -(np.pi**2) / 3
    turns = np.where(flipped, turns * (1 - 2 * np.pi / norm(turns)), turns)
    turns = np.clip(turns, np.minimum(JOINT_RANGES[..., 0], before), np.maximum(JOINT_RANGES[..., 1], before))
    turns[1:] = clamp_norm(turns[1:], 0.97 * np.pi)
    return rotvec_to_matrix(turns)


def _lift_out_of_floor(body: ParticleBody, root: np.ndarray, points: np.ndarray) -> np.ndarray:
    lowest_allowed = body.floor_height - body.settings.pose.deepest_skin * body.size
    return np.asarray(root + max(lowest_allowed - body.capsule_body.heights(points).min(), 0) * UP)


def _match_centre_of_mass(
    body: ParticleBody, world: np.ndarray, positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The joints (22, 3) and capsule points (42, 3) of a pose that is placed at the particles' centre of mass."""
    joints = body.fitter.locate_joints(world)
    joints = joints + MASS_SHARES @ (positions - joints)
    return joints, body.capsule_body.carry(joints[None], world[None])[0]


def _raise_sunken_arms(
    body: ParticleBody, local: np.ndarray, world: np.ndarray, joints: np.ndarray, points: np.ndarray
) -> np.ndarray:
    """Raises at the shoulder an arm that the elbow's range puts under the floor. Returns `local` itself if none is.

    Otherwise the whole body would be lifted, and hover on that arm.
    """
    tuning, depths = body.settings.pose, body.floor_height - body.capsule_body.heights(points)
    for shoulder, elbow in zip(SHOULDERS, ELBOWS, strict=True):
        forearm = np.where(IS_ANCESTOR[elbow, body.capsule_body.point_joints], depths, 0)
        if forearm.max() > tuning.deepest_arm * body.size:
            axis = cross(points[forearm.argmax()] - joints[shoulder], UP)
            turn = clamp_norm(axis * forearm.max() / norm(axis) ** 2, tuning.fastest_joint)
            local = local.copy()
            local[shoulder] = world[PARENT[shoulder]].T @ rotvec_to_matrix(turn) @ world[shoulder]
    return local


def _weigh_levelling(
    body: ParticleBody, state: CharacterState, ground: Surroundings, drive: Drive, positions: np.ndarray
) -> np.ndarray:
    """(2,) how much each sole follows the ground's slope, from 0 to 1."""
    clearances = ground.measure_clearances(body, positions).reshape(2, 2).min(0)
    nearness = np.clip(1.2 * (1 - clearances / (body.settings.pose.levelling_height * body.size)), 0.1, 1)
    facing_ground = 1 if drive.is_balanced else np.maximum(state.world[ANKLES, 2, 1], 0) ** 2
    return np.asarray(nearness * facing_ground)
