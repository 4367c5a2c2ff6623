"""Playing: the character is its clip, exactly, until something touches it."""

from dataclasses import dataclass

from ..character.particle_body import ParticleBody
from ..state import CharacterState, KinematicBehaviour, read_state


@dataclass(frozen=True)
class Playing(KinematicBehaviour):
    def play(self, body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
        return read_state(self, body.clip.get_block(step), step)
