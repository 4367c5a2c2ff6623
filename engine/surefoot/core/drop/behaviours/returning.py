"""Returning: the character plays a planned blend onto its clip and the clip's path."""

from dataclasses import dataclass

from ..character.particle_body import ParticleBody
from ..planning.return_planner import plan_return
from ..state import CharacterState, KinematicBehaviour, read_state
from ..stepped_motion import SteppedMotion


@dataclass(frozen=True)
class Returning(KinematicBehaviour):
    plan: SteppedMotion
    seated_from: int | None = (
        None  # the step at which it starts to sit down, and may sink into its seat as the clip does
    )

    is_on_feet = True

    def play(self, body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
        return read_state(self, self.plan, step)._replace(touch_step=state.touch_step)


def start_returning(body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    return state._replace(behaviour=Returning(plan_return(body, state, step)))
