"""Following: where the clip crawls, lies or is upside down, a damped spring to the clip replaces the motion prior.

The prior was trained only on bodies that are on their feet.
"""

from dataclasses import dataclass

from ..character.particles import HORIZONTAL, MASS_SHARES, UP
from ..planning.goals import compute_goal
from ..state import Drive, StepInputs
from .balancing import Balancing


@dataclass(frozen=True)
class Following(Balancing):
    """It has the state of `Balancing`, and ends in the same ways."""

    def drive(self, inputs: StepInputs) -> Drive:
        body, state, step = inputs.body, inputs.state, inputs.step
        tuning, size, tempo = body.settings.follow, body.size, body.tempo
        goal, guide = compute_goal(body, self.intent, step)
        clip = body.clip.get_block(step)
        origin = MASS_SHARES @ state.positions * HORIZONTAL + clip.ground_heights[step - clip.first] * UP
        pose_error = origin + goal.positions * size - state.positions
        acceleration = goal.accelerations * size * tempo**2 + tuning.stiffness * pose_error
        acceleration += tuning.damping * (goal.velocities * size * tempo - state.velocities)
        targets = state.positions + state.velocities + inputs.push + acceleration + body.gravity * UP / tuning.clip_pull
        return Drive(body.factorise(tuning.clip_pull), targets, guide, inputs.push, clip.down[step + 1 - clip.first])
