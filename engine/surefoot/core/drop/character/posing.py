"""The pose that is shown for a character's particles: no joint snaps, and in a fall none leaves its range."""

import numpy as np

from ...motion.rotations import rotvec_to_matrix
from ..behaviours.falling import within_range
from ..drive import Drive
from ..planning.foot_placement import SWING_CLEARANCE
from ..state import CharacterState, Mode
from ..surroundings import Surroundings
from .joint_stiffness import hold_stiff_knees
from .particle_body import ParticleBody
from .particles import ANKLES, ELBOWS, IS_ANCESTOR, MASS_SHARES, PARENT, SHOULDERS, UP, clamp_norm, cross, norm
from .rotation_fitting import limit_joint_speeds, to_world

FASTEST_JOINT = 0.5
"""Radians a step. A nearly straight knee would snap for a few millimetres of its particles."""
DEEPEST_SKIN = 0.004
"""Metres that an adult may be shown below the floor."""
SUNKEN_ARM = 0.015
"""Metres."""
LEVELS_WITHIN = 0.12
"""Metres from the ground within which an adult's sole follows it."""


def posed(
    figure: ParticleBody, state: CharacterState, ground: Surroundings, drive: Drive, positions: np.ndarray, solid: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Local and world rotations (22, 3, 3) and the root (3,), a step after `state`."""
    under_tips = np.full(5, max(state.level, figure.floor_height))
    under_tips[:2] = ground.heights[2:] + drive.upright * SWING_CLEARANCE * figure.size * ~drive.down[2:]
    soles = ground.normals[2:] * _levelling(figure, state, ground, drive, positions)[:, None]
    fitted, world = figure.bones.fit(positions, (state.local, state.world), drive.guide, soles, under_tips)
    local = limit_joint_speeds(hold_stiff_knees(figure, state, fitted), state.local, FASTEST_JOINT)
    if drive.upright:
        root, world = figure.bones.root(positions, world), world if local is fitted else to_world(local)
        if figure.body.skeleton.capsules is not None:  # a shoe's corners reach further than the particles know
            root = _unsunk(figure, root, figure.body.carry(root + figure.bones.shape(world)[None], world[None])[0])
        return local, world, root

    if not solid:
        return local, to_world(local), _placed(figure, to_world(local), positions)[0]
    local = within_range(local, state.local)
    world = to_world(local)
    root, joints, points = _placed(figure, world, positions)
    if (raised := _arms_raised(figure, local, world, joints, points)) is not local:
        local = within_range(limit_joint_speeds(raised, state.local, FASTEST_JOINT), state.local)
        world = to_world(local)
        root, _, points = _placed(figure, world, positions)
    return local, world, _unsunk(figure, root, points)


def _unsunk(figure: ParticleBody, root: np.ndarray, points: np.ndarray) -> np.ndarray:
    sunk = figure.floor_height - DEEPEST_SKIN * figure.size - figure.body.heights(points).min()
    return np.asarray(root + max(sunk, 0) * UP)


def _placed(
    figure: ParticleBody, world: np.ndarray, positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The root, joints (22, 3) and body's points (42, 3) of a pose that has the particles' centre of mass."""
    shape = figure.bones.shape(world)
    joints = shape + MASS_SHARES @ (positions - shape)
    return joints[0], joints, figure.body.carry(joints[None], world[None])[0]


def _arms_raised(
    figure: ParticleBody, local: np.ndarray, world: np.ndarray, joints: np.ndarray, points: np.ndarray
) -> np.ndarray:
    """An arm that its elbow's range puts under the floor is raised at the shoulder, or the body would hover on it."""
    depths = figure.floor_height - figure.body.heights(points)
    for shoulder, elbow in zip(SHOULDERS, ELBOWS, strict=True):
        own = np.where(IS_ANCESTOR[elbow, figure.body.point_joints], depths, 0)
        if own.max() > SUNKEN_ARM * figure.size:
            axis = cross(points[own.argmax()] - joints[shoulder], UP)
            turn = clamp_norm(axis * own.max() / norm(axis) ** 2, FASTEST_JOINT)
            local = local.copy()
            local[shoulder] = world[PARENT[shoulder]].T @ rotvec_to_matrix(turn) @ world[shoulder]
    return local


def _levelling(
    figure: ParticleBody, state: CharacterState, ground: Surroundings, drive: Drive, positions: np.ndarray
) -> np.ndarray:
    """(2,) how much each sole follows the ground."""
    if state.mode is Mode.FALLING:
        return np.zeros(2)
    clearances = ground.clearances(figure, positions).reshape(2, 2).min(0)
    near = np.clip(1.2 * (1 - clearances / (LEVELS_WITHIN * figure.size)), 0.1, 1)
    faces_ground = 1 if drive.upright else np.maximum(state.world[ANKLES, 2, 1], 0) ** 2
    return np.asarray(near * faces_ground)
