"""Rising: the body is pulled through the poses that the get-up model supplies."""

from dataclasses import dataclass

import numpy as np

from ...motion.resampling import sample_motion
from ..character.particle_body import ParticleBody
from ..planning.gait import GaitState
from ..planning.get_up import plan_get_up
from ..state import CharacterState, Drive, SimulatedBehaviour, StepInputs
from ..stepped_motion import SteppedMotion

PLAN_PULL = 20.0
"""The weight of the targets, in particle masses."""
BLEND_SECONDS = 0.9
"""How long the limbs take to get from where they fell into the get-up."""


@dataclass(frozen=True)
class Rising(SimulatedBehaviour):
    plan: SteppedMotion
    offsets: np.ndarray  # (22, 3) from the plan's first pose to where the particles lay
    gait: GaitState | None  # that the fall interrupted

    def drive(self, inputs: StepInputs) -> Drive:
        body, frame = inputs.body, inputs.step + 1 - self.plan.first
        blended = min(frame / body.count_steps(BLEND_SECONDS), 1)
        targets = self.plan.positions[frame] + self.offsets * (1 + np.cos(np.pi * blended)) / 2
        targets = targets + (targets - inputs.state.coast(body)) / PLAN_PULL  # overshoot, to cancel inertia's share
        return Drive(body.factorise(PLAN_PULL), targets, self.plan.motion.rotations[frame], inputs.push)


def start_rising(
    body: ParticleBody, state: CharacterState, step: int, style: float, gait: GaitState | None
) -> CharacterState:
    """`style`, from -1 to 1, chooses among the ways of getting up."""
    ground = float((state.positions[:, 2] - body.measure_skin_depths(state.world)).min())
    ground = body.floor_height if ground < body.floor_height + 0.03 * body.size else ground
    poses = plan_get_up(state.positions, body.skeleton, ground, style)
    poses = sample_motion(poses, np.arange(0, len(poses) - 1, body.tempo), 1 / body.step_seconds)
    plan = SteppedMotion.from_motion(poses, step, body.capsule_body, ground)
    rising = Rising(plan, state.positions - plan.positions[0], gait)
    return state._replace(behaviour=rising, ground_height=ground, strength=1.0)
