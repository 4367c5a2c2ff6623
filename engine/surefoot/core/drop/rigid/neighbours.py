"""The capsules of other characters that a body can meet in a step."""

import math

import numpy as np

from ...motion.kinematics import local_to_world
from ...motion.skeleton import CAPSULE_COUNT
from ..character.particle_body import ParticleBody
from ..state import CharacterState
from .body import Neighbours


class Neighbourhood:
    """It keeps each character's capsules until it is given another state for that character."""

    def __init__(self, bodies: list[ParticleBody]) -> None:
        self._bodies = bodies
        self._located: dict[int, tuple[CharacterState, np.ndarray]] = {}

    def list_neighbours(self, index: int, states: list[CharacterState]) -> Neighbours:
        """The others within reach. In a crowd, the capsules nearest to its own make up as many as it can meet."""
        body, own = self._bodies[index], states[index]
        near = [
            (self._locate(other, state), each.capsule_body.point_radii)
            for other, (each, state) in enumerate(zip(self._bodies, states, strict=True))
            if other != index and math.dist(state.root, own.root) < body.size + each.size
        ]
        if len(near) <= (most := body.settings.rigid.most_neighbours):
            return near
        points, radii = (np.concatenate(column) for column in zip(*near, strict=True))
        middles = (points[::2] + points[1::2]) / 2 - own.root
        skin = self._locate(index, own) - own.root
        squares = ((skin * skin).sum(1) - 2 * middles @ skin.T).min(1) + (middles * middles).sum(1)
        rows = (2 * squares.argsort()[: most * CAPSULE_COUNT, None] + (0, 1)).reshape(most, -1)
        return [(points[each], radii[each]) for each in rows]

    def _locate(self, index: int, state: CharacterState) -> np.ndarray:
        """The points (42, 3) of the pose that is shown."""
        if index not in self._located or self._located[index][0] is not state:
            world = local_to_world(state.shown) if state.correction or state.acted else state.world
            self._located[index] = state, state.shown_root + self._bodies[index].skin_points.locate(world)
        return self._located[index][1]
