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
from ..planning.way_back import find_way_back, review_way_back
from ..state import CharacterState, KinematicBehaviour
from ..surroundings import Surroundings
from .balancing import Balancing
from .falling import Falling, start_falling
from .following import Following
from .playing import Playing
from .resting import Resting, start_resting
from .returning import Returning, start_returning
from .rising import Rising, plan_rising

NO_ROOM = "It has no room to get up, so it stays down. Move the colliders around it."
KEEPS_FALLING = "It cannot keep its feet here, so it stays down."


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
    if isinstance(state.behaviour, Returning) and not surroundings.is_moving:
        return bool(state.correction and state.correction.has_failed)  # otherwise its limbs just give way
    return surroundings.is_touching or (step == 0 and body.character.target is not None)


def is_idle(body: ParticleBody, state: CharacterState) -> bool:
    """Whether a character gives no reason to simulate past the end of the clips."""
    if isinstance(state.behaviour, Returning):
        return not body.clip.ends_at_rest
    return isinstance(state.behaviour, Playing | Resting)


def weigh_correction(body: ParticleBody, state: CharacterState, step: int) -> float:
    """How much of its correction a pose is given. The clip needs none, and nor does the rigid body."""
    behaviour = state.behaviour
    if isinstance(behaviour, Returning):
        left = (behaviour.plan.last - step) / body.count_steps(body.settings.clearance.fading_seconds)
        return 1.0 if behaviour.plan.last > body.clip.last_step and not body.clip.ends_at_rest else min(left, 1.0)
    return float(state.is_simulated and state.rigid is None)


def apply_push(body: ParticleBody, state: CharacterState, step: int, force: float) -> CharacterState:
    """As `apply_touch`. The animator asked for this one, so whatever follows is no mishap."""
    return apply_touch(body, state, step, force)._replace(mishaps=0, note="")


def apply_touch(body: ParticleBody, state: CharacterState, step: int, force: float = 0.0) -> CharacterState:
    """The simulated state in which a character takes a touch of `force` body weights."""
    tuning, strength = body.settings.transitions, body.character.strength
    if not state.is_simulated:
        state = _start_simulating(body, state, step)
    behaviour = state.behaviour
    if isinstance(behaviour, Rising):
        if force < tuning.felling_force:
            return state
        state = start_falling(body, state, step, behaviour.gait)
    elif isinstance(behaviour, Balancing) and strength < tuning.rag_doll_strength:
        state = start_falling(body, state, step, behaviour.intent.gait)
    return state._replace(touch_step=step + 1, strength=strength)


def apply_collision(
    body: ParticleBody, state: CharacterState, step: int, force: float, blocking: np.ndarray
) -> CharacterState:
    """The state after the solver found contacts of `force` body weights. `blocking` (3,) is the part in its way."""
    if force < body.settings.transitions.noticed_force:
        return state
    if isinstance(state.behaviour, Balancing):
        state = state._replace(behaviour=state.behaviour.turn_aside(body, state, step, blocking / force))
        if norm(MASS_SHARES @ state.velocities)[0] < body.settings.transitions.quiet_speed * body.size:
            return state  # it only leans on something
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
    if isinstance(behaviour, Falling):
        return _continue_falling(body, state, behaviour, step, style, mean_speed)
    if isinstance(behaviour, Rising):
        return _continue_rising(body, state, behaviour, step)
    return state


def _start_simulating(body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    gait = state.behaviour.gait if isinstance(state.behaviour, Resting) else None
    state = state._replace(local_at_touch=state.local, quiet_steps=0, touch_step=step + 1)
    intent = update_goal(body, state, Intent(measure_yaw_from_clip(body, state, step), gait), step)
    return start_falling(body, state, step, intent.gait) if state.rigid else state._replace(behaviour=Balancing(intent))


def _continue_balancing(body: ParticleBody, state: CharacterState, balancing: Balancing, step: int) -> CharacterState:
    if balancing.has_lost_balance(body, state, step):
        return start_falling(body, state, step, balancing.intent.gait)
    state = review_way_back(body, state, balancing.intent, step)
    balancing = replace(balancing, intent=update_goal(body, state, balancing.intent, step))
    if balancing.can_return(body, state, step):
        state = find_way_back(body, state, step)
        if state.is_stranded or state.waypoint is not None:
            return state._replace(behaviour=Balancing(Intent(0.0, start_gait(body, state, step))))
        return start_returning(body, state, step)
    if balancing.can_rest(body, state, step):
        return start_resting(state, balancing.intent.gait)
    return state._replace(behaviour=balancing)


def _continue_falling(
    body: ParticleBody, state: CharacterState, falling: Falling, step: int, style: float, mean_speed: float
) -> CharacterState:
    if not falling.has_ended(body, state, step, mean_speed):
        return state._replace(behaviour=falling.update(body, state, step))
    if body.character.gets_up and state.mishaps > body.settings.rise.most_mishaps:
        state = state._replace(note=state.note if state.note == NO_ROOM else KEEPS_FALLING)
    elif body.character.gets_up and state.note != NO_ROOM:
        if rising := plan_rising(body, state, step, style, falling.gait):
            return state._replace(behaviour=rising, strength=1.0)
        state = state._replace(note=NO_ROOM)
    return state if state.ground_velocity.any() else start_resting(state, falling.gait)


def _continue_rising(body: ParticleBody, state: CharacterState, rising: Rising, step: int) -> CharacterState:
    rising = replace(rising, carried=rising.carried + state.ground_velocity)
    if rising.has_failed(body, state, step):
        return start_falling(body, state, step, rising.gait)
    if step < rising.plan.last:
        return state._replace(behaviour=rising)
    gait = start_gait(body, state, step)._replace(speed=0.0)
    if rising.gait:
        gait = gait._replace(cruise_speed=rising.gait.cruise_speed)
    balancing = Balancing(Intent(0.0, gait))
    state = state._replace(behaviour=balancing, touch_step=step, local_at_touch=state.local, down=np.ones(4, bool))
    return find_way_back(body, state._replace(is_stranded=False), step)
