"""What the terrain is like near one character in one step: the ground under its feet, and obstacles."""

from typing import NamedTuple

import numpy as np

from ..scene.colliders import SphereContacts
from ..scene.terrain import FLOOR_FRICTION, WALKABLE_NORMAL_Z
from .character.particle_body import ParticleBody
from .character.particles import FEET, UP
from .character.spheres import FOOT_SPHERES, SPHERE_WEIGHTS, TOE_SPHERES

_FOOT_OF_SPHERE = np.full(len(SPHERE_WEIGHTS), -1)
_FOOT_OF_SPHERE[FOOT_SPHERES] = np.arange(4)
_IS_TOE = np.isin(np.arange(len(SPHERE_WEIGHTS)), TOE_SPHERES)
_LEVEL_NORMALS = np.tile(UP, (4, 1))


class Surroundings(NamedTuple):
    """The first four fields describe the ground, with a row for each of the `FEET`."""

    heights: np.ndarray
    normals: np.ndarray
    velocities: np.ndarray  # metres a step
    friction: np.ndarray
    obstacles: SphereContacts | None  # all other contacts; the spheres' offsets are taken off their points
    carries: bool = False  # whether a collider moves under it

    def measure_clearances(self, body: ParticleBody, positions: np.ndarray) -> np.ndarray:
        """(4,) how far the `FEET` of `positions` (22, 3) are above where they would stand."""
        return np.asarray(positions[FEET, 2] - body.standing_heights - self.heights)


def find_surroundings(
    body: ParticleBody,
    frame: float,
    start: np.ndarray,
    end: np.ndarray,
    sphere_offsets: np.ndarray,
    ground_height: float,
    belt: np.ndarray,
) -> Surroundings:
    """For particles that go from `start` to `end` (22, 3) in the step up to `frame`, and stood at `ground_height`.

    `belt` (3,) is added to the ground's velocity, for a body that walks in place.
    """
    terrain = body.terrain
    heights, friction = np.full(4, terrain.floor_height), np.full(4, FLOOR_FRICTION)
    velocities = np.zeros((4, 3))
    if not terrain.colliders:
        return Surroundings(heights, _LEVEL_NORMALS, velocities + belt, friction, None)
    tuning, size, frames = body.settings.contact, body.size, body.step_seconds * body.character.motion.fps
    came_from, centres = SPHERE_WEIGHTS @ start + sphere_offsets, SPHERE_WEIGHTS @ end + sphere_offsets
    near = terrain.find_contacts(centres, body.spheres.radii, tuning.search_margin * size, frame, came_from, frames)
    near = near._replace(points=near.points - sphere_offsets[near.spheres], displacements=near.displacements * frames)
    near = near.select(~(_IS_TOE[near.spheres] & (near.normals[:, 2] > WALKABLE_NORMAL_Z)))  # toes bend on the ground

    underfoot = (_FOOT_OF_SPHERE[near.spheres] >= 0) & (near.normals[:, 2] > WALKABLE_NORMAL_Z)
    underfoot &= near.points[:, 2] > terrain.floor_height - 0.005 * size
    ground, normals = near.select(underfoot), _LEVEL_NORMALS.copy()
    feet = _FOOT_OF_SPHERE[ground.spheres]
    normals[feet], velocities[feet], friction[feet] = ground.normals, ground.displacements, ground.friction
    heights[feet] = end[FEET[feet], 2] - body.standing_heights[feet] - ground.gaps / normals[feet, 2]
    raised = [foot for foot in range(4) if foot not in feet]
    if raised and ground_height > terrain.floor_height + 0.01 * size:  # it may be over a collider, not the floor
        heights[raised] = terrain.find_heights_below(end[FEET[raised]], frame)

    obstacles = None if underfoot.all() else near.select(~underfoot)
    return Surroundings(heights, normals, velocities + belt, friction, obstacles, bool(velocities.any()))
