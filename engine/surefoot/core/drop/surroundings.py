"""What the terrain is like near one character in one step: the ground under its feet, and obstacles."""

from typing import NamedTuple

import numpy as np

from ..scene.colliders import SphereContacts
from ..scene.terrain import FLOOR_FRICTION, WALKABLE_NORMAL_Z
from .character.particle_body import ParticleBody
from .character.particles import FEET, UP
from .character.spheres import FOOT_SPHERES, IS_TOE, SPHERE_WEIGHTS

_FOOT_OF_SPHERE = np.full(len(SPHERE_WEIGHTS), -1)
_FOOT_OF_SPHERE[FOOT_SPHERES] = np.arange(4)
_LEVEL_NORMALS, _FLOOR_FRICTIONS = np.tile(UP, (4, 1)), np.full(4, FLOOR_FRICTION)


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
    heights, velocities = np.array([terrain.floor_height] * 4, float), np.zeros((4, 3))
    normals, friction, obstacles = _LEVEL_NORMALS, _FLOOR_FRICTIONS, None
    if not terrain.colliders:
        return Surroundings(heights, normals, velocities + belt, friction, obstacles)
    size, frames, margin = body.size, body.frames_per_step, body.settings.contact.search_margin * body.size
    came_from, centres = SPHERE_WEIGHTS.dot(start) + sphere_offsets, SPHERE_WEIGHTS.dot(end) + sphere_offsets
    near, raised = terrain.find_contacts(centres, body.spheres.radii, margin, frame, came_from, frames), [0, 1, 2, 3]
    if len(near.spheres):
        near = near._replace(
            points=near.points - sphere_offsets[near.spheres], displacements=near.displacements * frames
        )
        is_level, feet = near.normals[:, 2] > WALKABLE_NORMAL_Z, _FOOT_OF_SPHERE[near.spheres]
        underfoot = is_level & (feet >= 0) & (near.points[:, 2] > terrain.floor_height - 0.005 * size)
        if np.count_nonzero(underfoot):
            ground, feet, normals, friction = near.select(underfoot), feet[underfoot], normals.copy(), friction.copy()
            normals[feet], velocities[feet], friction[feet] = ground.normals, ground.displacements, ground.friction
            heights[feet] = end[FEET[feet], 2] - body.standing_heights[feet] - ground.gaps / ground.normals[:, 2]
            raised = sorted(set(raised) - set(feet.tolist()))
        if np.count_nonzero(is_obstacle := ~(underfoot | (is_level & IS_TOE[near.spheres]))):  # toes bend on the ground
            obstacles = near.select(is_obstacle)
    if raised and ground_height > terrain.floor_height + 0.01 * size:  # it may be over a collider, not the floor
        heights[raised] = terrain.find_heights_below(end[FEET[raised]], frame)
    return Surroundings(heights, normals, velocities + belt, friction, obstacles, bool(np.count_nonzero(velocities)))
