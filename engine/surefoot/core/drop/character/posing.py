"""The pose that is shown for a character's particles. No joint snaps."""

import numpy as np

from ...motion.kinematics import local_to_world
from ..state import CharacterState, Drive
from ..surroundings import Surroundings
from .joint_stiffness import hold_stiff_knees
from .particle_body import ParticleBody
from .particles import UP
from .rotation_fitting import limit_joint_speeds


def fit_pose(
    body: ParticleBody, state: CharacterState, ground: Surroundings, drive: Drive, positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Local and world rotations (22, 3, 3) and the root (3,), for the particles' `positions` a step after `state`."""
    settings, fitter = body.settings, body.fitter
    toe_floors = ground.heights[2:] + settings.feet.swing_clearance * body.size * ~drive.down[2:]
    tip_floors = np.array(toe_floors.tolist() + 3 * [max(state.ground_height, body.floor_height)])
    sole_normals = ground.normals[2:] * _weigh_levelling(body, ground, positions)[:, None]
    fitted, world = fitter.fit(positions, (state.local, state.world), drive.guide, sole_normals, tip_floors)
    local = limit_joint_speeds(hold_stiff_knees(body, state, fitted), state.local, settings.pose.fastest_joint)
    root, world = fitter.place_root(positions, world), world if local is fitted else local_to_world(local)
    if body.skeleton.capsules is not None:
        root = root + measure_lift(body, world, root)
    return local, world, root


def measure_lift(body: ParticleBody, world: np.ndarray, root: np.ndarray) -> np.ndarray:
    """(3,) what takes the capsules out of the floor. A fitted shoe's corners reach further than the particles do."""
    lowest_allowed = body.floor_height - body.settings.pose.deepest_skin * body.size
    lowest = body.capsule_body.heights(root + body.skin_points.locate(world)).min()
    return np.asarray(max(lowest_allowed - lowest, 0) * UP)


def _weigh_levelling(body: ParticleBody, ground: Surroundings, positions: np.ndarray) -> np.ndarray:
    """(2,) how much each sole follows the ground's slope, from 0 to 1."""
    clearances = ground.measure_clearances(body, positions).tolist()
    height = body.settings.pose.levelling_height * body.size
    return np.array([min(max(1.2 * (1 - min(clearances[side::2]) / height), 0.1), 1) for side in (0, 1)])
