"""Every change from one behaviour to another.

    Playing, Returning, Resting  --touched-->       Balancing, or Falling if it lies
    Balancing                    <--as the clip-->  Following
    Balancing, Following         -->                Returning --> Playing;  or Falling;  or Resting
    Falling                      -->                Rising --> Balancing;  or Resting
    Rising                       --touched hard-->  Falling

To add a behaviour, write its module in this folder. Then start it in `apply_touch` or `choose_next`, and end it in
`choose_next` if it is simulated, or in `play_next` if it is kinematic.
"""

from dataclasses import replace

import numpy as np

from ..character.particle_body import ParticleBody
from ..character.particles import MASS_SHARES, norm
from ..planning.goals import Intent, is_clip_off_feet, measure_yaw_from_clip, start_gait, update_goal
from ..state import CharacterState, KinematicBehaviour
from ..surroundings import Surroundings
from .balancing import Balancing
from .falling import Falling
from .following import Following
from .playing import Playing
from .resting import Resting, start_resting
from .returning import Returning, start_returning
from .rising import Rising, start_rising


def play_next(body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    """The state at `step` of a kinematic character that nothing touches. A simulated one is returned as it is."""
    behaviour = state.behaviour
    if isinstance(behaviour, Returning) and step > behaviour.plan.last:
        if step > body.clip.last_step and not body.clip.ends_at_rest:
            return start_resting(state)
        behaviour = Playing()
    return behaviour.play(body, state, step) if isinstance(behaviour, KinematicBehaviour) else state


def is_disturbed(body: ParticleBody, state: CharacterState, surroundings: Surroundings, step: int) -> bool:
    """Whether a collider, or a target to steer to, means that a kinematic character must be simulated."""
    if state.behaviour.is_still:
        return surroundings.is_touching and surroundings.is_moving
    return surroundings.is_touching or (step == 0 and body.character.target is not None)


def is_idle(body: ParticleBody, state: CharacterState) -> bool:
    """Whether a character gives no reason to simulate past the end of the clips."""
    if isinstance(state.behaviour, Returning):
        return not body.clip.ends_at_rest
    return isinstance(state.behaviour, Playing | Resting)


def apply_touch(body: ParticleBody, state: CharacterState, step: int, force: float = 0.0) -> CharacterState:
    """The simulated state in which a character takes a touch of `force` body weights."""
    tuning, strength = body.settings.transitions, body.character.strength
    if not state.is_simulated:
        state = _start_simulating(body, state, step)
    behaviour = state.behaviour
    if isinstance(behaviour, Rising):
        if force < tuning.felling_force:
            return state
        behaviour = Falling(step, behaviour.gait)
    elif isinstance(behaviour, Balancing) and strength < tuning.rag_doll_strength:
        behaviour = Falling(step, behaviour.intent.gait)
    return state._replace(behaviour=behaviour, touch_step=step + 1, strength=strength)


def apply_collision(
    body: ParticleBody, state: CharacterState, step: int, force: float, blocking: np.ndarray
) -> CharacterState:
    """The state after the solver found contacts of `force` body weights. `blocking` (3,) is the part in its way."""
    if force < body.settings.transitions.noticed_force:
        return state
    if isinstance(state.behaviour, Balancing):
        state = state._replace(behaviour=state.behaviour.turn_aside(body, state, step, blocking / force))
    return apply_touch(body, state, step, force)


def match_clip_posture(body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    """A balancing character changes to `Following` while its clip is off its feet, and back."""
    if not isinstance(state.behaviour, Balancing):
        return state
    intent = state.behaviour.intent
    return state._replace(behaviour=Following(intent) if is_clip_off_feet(body, intent, step) else Balancing(intent))


def choose_next(body: ParticleBody, state: CharacterState, step: int, style: float) -> CharacterState:
    """The simulated `state` at `step`, with the behaviour in which it goes on. `style` is random, from -1 to 1."""
    speeds = norm(state.velocities - state.ground_velocity)[:, 0] / (body.size * body.tempo)
    mean_speed = float(MASS_SHARES @ speeds)
    is_quiet = max(mean_speed, speeds.max() / 2) < body.settings.transitions.quiet_speed and step > state.touch_step
    state = state._replace(quiet_steps=state.quiet_steps + 1 if is_quiet else 0)

    behaviour = state.behaviour
    if isinstance(behaviour, Balancing):
        return _continue_balancing(body, state, behaviour, step)
    if isinstance(behaviour, Falling) and behaviour.has_ended(body, state, step, mean_speed):
        if body.character.gets_up:
            return start_rising(body, state, step, style, behaviour.gait)
        return state if state.ground_velocity.any() else start_resting(state, behaviour.gait)
    if isinstance(behaviour, Rising) and step >= behaviour.plan.last:
        return _finish_rising(body, state, behaviour, step)
    return state


def _start_simulating(body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    tuning, gait, is_lying = body.settings.transitions, None, False
    if isinstance(state.behaviour, Resting):
        gait, height = state.behaviour.gait, MASS_SHARES @ state.positions[:, 2] - state.ground_height
        is_lying = height < tuning.lowest_share * tuning.standing_height * body.size
    state = state._replace(local_at_touch=state.local, quiet_steps=0, touch_step=step + 1)
    intent = update_goal(body, state, Intent(measure_yaw_from_clip(body, state, step), gait), step)
    return state._replace(behaviour=Falling(step, intent.gait) if is_lying else Balancing(intent))


def _continue_balancing(body: ParticleBody, state: CharacterState, balancing: Balancing, step: int) -> CharacterState:
    if balancing.has_lost_balance(body, state, step):
        return state._replace(behaviour=Falling(step, balancing.intent.gait), quiet_steps=0)
    balancing = replace(balancing, intent=update_goal(body, state, balancing.intent, step))
    if balancing.can_return(body, state, step):
        return start_returning(body, state, step)
    if balancing.can_rest(body, state, step):
        return start_resting(state, balancing.intent.gait)
    return state._replace(behaviour=balancing)


def _finish_rising(body: ParticleBody, state: CharacterState, rising: Rising, step: int) -> CharacterState:
    gait = start_gait(body, state, step)._replace(speed=0.0)
    if rising.gait:
        gait = gait._replace(cruise_speed=rising.gait.cruise_speed)
    balancing = Balancing(Intent(0.0, gait))
    return state._replace(behaviour=balancing, touch_step=step, local_at_touch=state.local, down=rising.plan.down[-1])
