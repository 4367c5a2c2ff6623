"""Getting up: the body is pulled through the goal poses that the get-up model supplies."""

import numpy as np

from ..character.particle_body import ParticleBody
from ..drive import Drive
from ..planning.get_up import plan_get_up
from ..state import CharacterState, Mode
from ..stepped_motion import SteppedMotion, interpolate_poses

GOAL_PULL = 20.0
"""In particles' masses."""
GATHERING_SECONDS = 0.9
"""How long the limbs take to get from where they fell into the get-up."""


def begin_rising(figure: ParticleBody, state: CharacterState, step: int, style: float) -> CharacterState:
    level = float((state.positions[:, 2] - figure.depths(state.world)).min())
    level = figure.floor_height if level < figure.floor_height + 0.03 * figure.size else level
    goals = plan_get_up(state.positions, figure.body.skeleton, level, style)
    goals = interpolate_poses(goals, np.arange(0, len(goals) - 1, figure.tempo), 1 / figure.step_seconds)
    track = SteppedMotion.of(goals, step, figure.body, level)
    astray = state.positions - track.positions[0]
    return state._replace(mode=Mode.RISING, since=step, track=track, astray=astray, level=level, strength=1.0)


def rise(figure: ParticleBody, state: CharacterState, step: int) -> Drive:
    assert state.track is not None
    goal = step + 1 - state.track.first
    gathered = min(goal / figure.steps(GATHERING_SECONDS), 1)
    targets = state.track.positions[goal] + state.astray * (1 + np.cos(np.pi * gathered)) / 2
    targets = targets + (targets - figure.coasting(state)) / GOAL_PULL
    return Drive(figure.factored(GOAL_PULL), targets, state.track.motion.rotations[goal])
