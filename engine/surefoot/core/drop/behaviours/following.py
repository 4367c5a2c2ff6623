"""Where the clip crawls, lies or is upside down the prior knows nothing, so the body is sprung to the clip instead."""

import numpy as np

from ...motion.skeleton import JOINT
from ..character.particle_body import ParticleBody
from ..character.particles import HORIZONTAL, MASS_SHARES, UP
from ..drive import Drive
from ..planning.goals import compute_goal
from ..state import CharacterState

CLIP_PULL = 20.0
"""In particles' masses."""
STIFFNESS, DAMPING = 0.05, 0.3
"""The shares of a difference in pose and in velocity that a step takes back."""
LOWEST_CENTRE, LEAST_RISE = 0.5, 0.05
"""Metres, for an adult on its feet: of its centre of mass, and from its pelvis up to its neck."""


def is_off_its_feet(figure: ParticleBody, state: CharacterState, step: int) -> bool:
    """Whether its goal is the clip, and the clip is."""
    if state.pace:
        return False
    track = figure.clip.around(step)
    heights = (track.positions[step - track.first, :, 2] - track.levels[step - track.first]) / figure.size
    return bool(MASS_SHARES @ heights < LOWEST_CENTRE or heights[JOINT["neck"]] - heights[0] < LEAST_RISE)


def follow(figure: ParticleBody, state: CharacterState, step: int, shove: np.ndarray) -> Drive:
    (goal, guide), size, tempo = compute_goal(figure, state, step), figure.size, figure.tempo
    track = figure.clip.around(step)
    place = MASS_SHARES @ state.positions * HORIZONTAL + track.levels[step - track.first] * UP
    acceleration = goal.accelerations * size * tempo**2 + STIFFNESS * (place + goal.positions * size - state.positions)
    acceleration += DAMPING * (goal.velocities * size * tempo - state.velocities)
    targets = state.positions + state.velocities + shove + acceleration + figure.fall * UP / CLIP_PULL
    return Drive(figure.factored(CLIP_PULL), targets, guide, track.down[step + 1 - track.first])
