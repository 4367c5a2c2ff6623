"""Resting: the character holds its last pose, standing or lying, once it has nothing left to do."""

from dataclasses import dataclass

import numpy as np

from ..character.particle_body import ParticleBody
from ..planning.gait import GaitState
from ..state import CharacterState, KinematicBehaviour


@dataclass(frozen=True)
class Resting(KinematicBehaviour):
    gait: GaitState | None  # to resume if it is touched

    is_still = True

    def play(self, body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
        return state


def start_resting(state: CharacterState, gait: GaitState | None = None) -> CharacterState:
    stopped = np.zeros_like(state.velocities)
    return state._replace(behaviour=Resting(gait), velocities=stopped, previous_local=state.local)
