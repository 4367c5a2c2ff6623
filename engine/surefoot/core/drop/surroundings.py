"""What is under a character's feet and near its body: the floor, and colliders."""

from typing import NamedTuple

import numpy as np

from ..scene.colliders import ColliderSet, SphereContacts
from .character.particle_body import SPHERES, TOES, ParticleBody
from .character.particles import FEET, UP, norm
from .state import CharacterState

FLOOR_FRICTION = 1.0
MARGIN = 0.06
"""Metres, for an adult, within which a surface may be reached in a step."""
WALKABLE = 0.7
"""The least upward part of a normal."""
INTRUSION, INTRUSION_UNDERFOOT = 0.02, 0.05
"""Metres by which a clip may sink into a collider and not count as touched."""
_FOOT_OF = np.full(len(SPHERES), -1)
_FOOT_OF[FEET] = np.arange(4)
_FLAT = np.tile(UP, (4, 1))


class Surroundings(NamedTuple):
    """The first four have a row for each of the `FEET`."""

    heights: np.ndarray
    normals: np.ndarray
    moves: np.ndarray  # metres a step
    friction: np.ndarray
    obstacles: SphereContacts | None  # all else that is near, with displacements for a step
    touches: bool  # whether a collider is in the clip's way, or moves under it

    def clearances(self, figure: ParticleBody, positions: np.ndarray) -> np.ndarray:
        """(4,) how far the `FEET` of `positions` (22, 3) are above where they would stand."""
        return np.asarray(positions[FEET, 2] - figure.standing_heights - self.heights)


def find_surroundings(
    figure: ParticleBody, state: CharacterState, ahead: np.ndarray, colliders: ColliderSet, frame: float
) -> Surroundings:
    """For particles on their way to `ahead` (22, 3), which they reach at `frame`."""
    heights, normals, moves = np.full(4, figure.floor_height), _FLAT, np.zeros((4, 3))
    friction = np.full(4, FLOOR_FRICTION)
    if not len(colliders):
        return Surroundings(heights, normals, moves, friction, None, False)
    frames, size = figure.step_seconds * figure.character.motion.fps, figure.size
    near = colliders.contacts(SPHERES @ ahead, figure.radii, frame, MARGIN * size, SPHERES @ state.positions, frames)
    near = near._replace(displacements=near.displacements * frames)
    bending = np.isin(near.spheres, TOES) & (near.normals[:, 2] > WALKABLE)  # toes bend on what they stand on
    near = SphereContacts(*(column[~bending] for column in near))
    underfoot = (_FOOT_OF[near.spheres] >= 0) & (near.normals[:, 2] > WALKABLE)
    underfoot &= near.points[:, 2] > figure.floor_height - 0.005 * size
    feet, normals = _FOOT_OF[near.spheres[underfoot]], normals.copy()
    normals[feet], moves[feet], friction[feet] = (
        column[underfoot] for column in (near.normals, near.displacements, near.friction)
    )
    heights[feet] = ahead[FEET[feet], 2] - figure.standing_heights[feet] - near.gaps[underfoot] / normals[feet, 2]
    if state.level > figure.floor_height + 0.01 * size:
        for foot in set(range(4)) - set(feet.tolist()):
            *xy, z = ahead[FEET[foot]]
            heights[foot] = max(colliders.ground_height(xy, z, frame), figure.floor_height)
    sunk = near.gaps < -size * np.where(underfoot, INTRUSION_UNDERFOOT, INTRUSION)
    shifted = underfoot & (near.gaps < INTRUSION * size) & (norm(near.displacements)[:, 0] > 1e-4 * size)
    obstacles = None if underfoot.all() else SphereContacts(*(column[~underfoot] for column in near))
    return Surroundings(heights, normals, moves, friction, obstacles, bool((sunk | shifted).any()))
