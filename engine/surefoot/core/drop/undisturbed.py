"""Spans in which nothing can take any character off its clip. They need no steps, so a long clip costs little."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from .behaviours.playing import Playing
from .character.particle_body import ParticleBody
from .state import CharacterState, Direction

_MARGIN = 0.3
"""An adult's metres, for the contacts' own margins, and for the root's path between two frames."""


def is_left_alone(body: ParticleBody, state: CharacterState) -> bool:
    """Whether a character plays its clip, and will go on doing so until something reaches it."""
    character, direction = body.character, state.direction
    is_directed = character.keys or character.pins or character.target is not None
    is_on_clip = isinstance(state.behaviour, Playing) and not (state.acted or state.correction)
    has_direction = direction._replace(deadline=math.inf, allowed_seconds=0.0) != Direction()
    return is_on_clip and not (is_directed or has_direction) and state.footing == -math.inf


def are_out_of_reach(bodies: Sequence[ParticleBody], first: int, last: int) -> bool:
    """Whether no clip comes near a collider or another clip from the step `first` to `last`, in any pose."""
    if len(bodies) == 1 and not bodies[0].scenery.colliders:
        return True
    bounds = [_bound_clip(body, first, last) for body in bodies]
    if any(
        body.scenery.colliders and body.terrain.has_collider_within(*own)
        for body, own in zip(bodies, bounds, strict=True)
    ):
        return False
    return all((low > far).any() or (near > high).any() for (low, high), (near, far) in combinations(bounds, 2))


def _bound_clip(body: ParticleBody, first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
    """The low and high corners (3,) of a box around all that the body can reach."""
    motion, reach = body.character.motion, body.reach + _MARGIN * body.size
    start = min(math.floor(first * body.frames_per_step), len(motion) - 1)
    roots = motion.root[start : math.ceil(last * body.frames_per_step) + 1]
    return roots.min(0) - reach, roots.max(0) + reach
