"""Every change from one behaviour to another.

    Playing, Returning  --touched lightly, or off level ground-->  Following  -->  the same again
    Playing, Returning, Resting  --touched-->  Balancing, or Falling if it lies
    Following  --hit too hard-->  Balancing, or Falling if it is off its feet
    Balancing  -->  Returning --> Playing;  or Falling;  or Resting
    Falling    -->  Rising --> Balancing;  or Resting;  or Returning, to a clip that lies as it does
    Rising     --touched hard, or stuck-->  Falling

To add a behaviour, write its module in this folder. Then start it in `apply_touch` or `choose_next`, and end it in
`choose_next` if it is simulated, or in `play_next` if it is kinematic.
"""

from dataclasses import replace

import numpy as np

from ..character.particle_body import ParticleBody
from ..character.particles import MASS_SHARES, norm
from ..direction.staying_down import is_keyed_limp, must_stay_down
from ..planning.goals import Intent, is_clip_wanted, measure_yaw_from_clip, start_gait, update_goal
from ..planning.postures import Posture, find_posture, is_clip_off_feet
from ..planning.sitting_down import plan_sitting_down
from ..planning.way_back import CLIP_IS_INSIDE, find_way_back, has_level_ground, is_review_due, review_way_back
from ..solver.contact_rows import Sweep
from ..state import CharacterState, KinematicBehaviour
from ..touches import find_footing, is_inside_collider, is_touched_by_collider
from .balancing import Balancing
from .falling import Falling, is_missing_a_step, start_falling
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
    if not isinstance(behaviour, KinematicBehaviour):
        return state
    return behaviour.play(body, state, step)._replace(direction=state.direction)


def meet_scene(sweep: Sweep, played: CharacterState, step: int) -> tuple[CharacterState | None, float]:
    """The simulated state in which the scene takes a character off its clip or plan, if it does, and its footing.

    `played` is where it would be after `step`.
    """
    body, state, _, _ = sweep
    behaviour = state.behaviour
    if state.is_simulated and not isinstance(behaviour, Following):
        return None, state.footing
    footing = state.footing if behaviour.is_still else find_footing(body, played, state.footing, step + 1)
    # On a planned return the limbs give way to what stands still, for as long as that is enough.
    only_moving = isinstance(behaviour, Returning | Resting)
    is_blocked = isinstance(behaviour, Returning) and state.correction is not None and state.correction.has_failed
    is_steered = body.character.target is not None and isinstance(behaviour, Playing | Returning | Following)
    if footing is not None and not (is_blocked or is_steered or is_touched_by_collider(sweep, step, only_moving)):
        return None, footing
    state = _leave_clip(body, state, step)
    if step == 0 and is_inside_collider(body, step):
        state = state._replace(note=CLIP_IS_INSIDE)
    return _note_touch(body, state, step), -np.inf


def is_idle(body: ParticleBody, state: CharacterState) -> bool:
    """Whether a character gives no reason to simulate past the end of the clips."""
    if state.acted and state.acted.is_busy and not state.behaviour.is_still:
        return False
    if isinstance(state.behaviour, Returning):
        return not body.clip.ends_at_rest
    return isinstance(state.behaviour, Playing | Resting)


def weigh_correction(body: ParticleBody, state: CharacterState, step: int) -> float:
    """How much of its correction a pose is given. The clip needs none, and the rigid body only in a hard impact."""
    if state.acted and not state.behaviour.is_still:
        return max(state.acted.share, weigh_correction(body, state._replace(acted=None), step))
    behaviour = state.behaviour
    if isinstance(behaviour, Returning):
        left = max((behaviour.seated_from or behaviour.plan.last) - step, 0) / body.count_steps(
            body.settings.clearance.fading_seconds
        )
        return 1.0 if behaviour.plan.last > body.clip.last_step and not body.clip.ends_at_rest else min(left, 1.0)
    if isinstance(behaviour, Following):
        return min(behaviour.measure_distance(body) / body.settings.clearance.fading_distance, 1.0) ** 2
    if state.rigid and state.is_simulated:
        return float(norm(state.velocities).max() > body.settings.clearance.impact_speed * body.size)
    return float(state.is_simulated)


def apply_push(body: ParticleBody, state: CharacterState, step: int, force: float) -> CharacterState:
    """As `apply_touch`. The animator asked for this one, so whatever follows is no mishap."""
    return apply_touch(body, state, step, force)._replace(mishaps=0, note="")


def apply_touch(body: ParticleBody, state: CharacterState, step: int, force: float = np.inf) -> CharacterState:
    """The simulated state in which a character takes a touch of `force` body weights, if that is known."""
    if isinstance(state.behaviour, Playing | Returning | Following) and _can_follow(body, state, step, force):
        state = _start_following(state)
    elif isinstance(state.behaviour, Following | KinematicBehaviour):
        state = _leave_clip(body, state, step)
    elif isinstance(state.behaviour, Rising):
        if force < body.settings.transitions.felling_force:
            return state
        state = start_falling(body, state, step, state.behaviour.gait)
    return _note_touch(body, state, step)


def _note_touch(body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    strength = body.character.strength
    if isinstance(state.behaviour, Balancing) and strength < body.settings.transitions.rag_doll_strength:
        state = start_falling(body, state, step, state.behaviour.intent.gait)
    return state._replace(touch_step=step + 1, strength=strength)


def apply_collision(
    body: ParticleBody, state: CharacterState, step: int, force: float, blocking: np.ndarray
) -> CharacterState:
    """The state after the solver found contacts of `force` body weights. `blocking` (3,) is the part in its way."""
    if force < body.settings.transitions.noticed_force:
        return state
    if isinstance(state.behaviour, Following):  # it is already taking this step, and its strain decides the next
        return _note_touch(body, state, step)
    if isinstance(state.behaviour, Balancing):
        state = state._replace(behaviour=state.behaviour.turn_aside(body, state, step, blocking / force))
        if norm(MASS_SHARES @ state.velocities)[0] < body.settings.transitions.quiet_speed * body.size:
            return state  # it only leans on something
    return apply_touch(body, state, step, force)


def choose_next(body: ParticleBody, state: CharacterState, step: int, style: float) -> CharacterState:
    """The simulated `state` at `step`, with the behaviour in which it goes on. `style` is random, from -1 to 1."""
    speeds = norm(state.velocities - state.ground_velocity)[:, 0] / (body.size * body.tempo)
    mean_speed = float(MASS_SHARES @ speeds)
    is_quiet = max(mean_speed, speeds.max() / 2) < body.settings.transitions.quiet_speed and step > state.touch_step
    state = state._replace(quiet_steps=state.quiet_steps + 1 if is_quiet else 0)

    behaviour = state.behaviour
    if isinstance(behaviour, Balancing):
        return _continue_balancing(body, state, behaviour, step)
    if isinstance(behaviour, Following):
        return _continue_following(body, state, behaviour, step)
    if isinstance(behaviour, Falling):
        return _continue_falling(body, state, behaviour, step, style, mean_speed)
    if isinstance(behaviour, Rising):
        return _continue_rising(body, state, behaviour, step)
    return state


def _can_follow(body: ParticleBody, state: CharacterState, step: int, force: float) -> bool:
    character, tuning = body.character, body.settings.transitions
    if character.strength < tuning.rag_doll_strength:
        return False
    if state.is_foot_pinned:  # the prior would step with that foot
        return True
    return (force < tuning.noticed_force and not character.free) or find_posture(body, step) != Posture.LEVEL


def _start_following(state: CharacterState) -> CharacterState:
    if isinstance(state.behaviour, Following):
        return state
    plan = state.behaviour.plan if isinstance(state.behaviour, Returning) else None
    return state._replace(behaviour=Following(plan, *np.zeros((2, *state.positions.shape))))


def _leave_clip(body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    """It balances if it is on its feet, and otherwise falls."""
    behaviour = state.behaviour
    gait = behaviour.gait if isinstance(behaviour, Resting) else None
    is_down = state.rigid is not None if isinstance(behaviour, Resting) else is_clip_off_feet(body, step)
    state = state._replace(local_at_touch=state.local, quiet_steps=0, touch_step=step + 1)
    if is_down or state.is_foot_pinned:  # it needs both feet to catch itself
        return start_falling(body, state, step, gait)
    intent = update_goal(body, state, Intent(measure_yaw_from_clip(body, state, step), gait), step)
    return state._replace(behaviour=Balancing(intent))


def _continue_following(body: ParticleBody, state: CharacterState, following: Following, step: int) -> CharacterState:
    tuning = body.settings.follow
    borne = {
        Posture.LEVEL: tuning.borne_on_level if step <= state.touch_step else tuning.borne_on_steps,
        Posture.UNEVEN: tuning.borne_on_steps,
        Posture.FLOATING: tuning.borne_on_steps,
        Posture.INVERTED: tuning.borne_inverted,
    }.get(find_posture(body, step), tuning.borne_seated)
    if state.is_foot_pinned:
        borne = max(borne, tuning.borne_pinned)
    if following.measure_strain(body) > borne * (0.25 + 0.75 * state.strength):
        return _leave_clip(body, state, step - 1)
    if step > state.touch_step and following.measure_distance(body) < tuning.settled:
        return state._replace(behaviour=Returning(following.plan) if following.plan else Playing())
    return state


def _continue_balancing(body: ParticleBody, state: CharacterState, balancing: Balancing, step: int) -> CharacterState:
    if not balancing.intent.gait and is_clip_off_feet(body, step):  # the prior cannot follow it there
        if _is_near_clip(body, state, step):
            return start_returning(body, state, step)
        balancing = Balancing(Intent(0.0, start_gait(body, state, step)))
    if is_missing_a_step(body, state, step):
        return start_falling(body, state, step, balancing.intent.gait, is_tripped=True)
    if balancing.has_lost_balance(body, state, step):
        return start_falling(body, state, step, balancing.intent.gait)
    state = review_way_back(body, state, balancing.intent, step)
    if balancing.intent.gait and _may_sit_down(body, state, step) and (plan := plan_sitting_down(body, state, step)):
        return state._replace(behaviour=Returning(*plan))
    balancing = replace(balancing, intent=update_goal(body, state, balancing.intent, step))
    if balancing.can_return(body, state, step):
        state = find_way_back(body, state, step)
        if state.is_stranded or state.waypoint is not None:
            return state._replace(behaviour=Balancing(Intent(0.0, start_gait(body, state, step))))
        return start_returning(body, state, step)
    if balancing.can_rest(body, state, step):
        return start_resting(state, balancing.intent.gait)
    return state._replace(behaviour=balancing)


def _may_sit_down(body: ParticleBody, state: CharacterState, step: int) -> bool:
    """It looks when it has just reviewed its way back, and found that straight."""
    is_reviewed = is_review_due(body, state, step) and state.waypoint is None and is_clip_wanted(body, state, step)
    return is_reviewed and not state.was_carried and find_posture(body, step) == Posture.SEATED


def _is_near_clip(body: ParticleBody, state: CharacterState, step: int) -> bool:
    """Whether a blend alone can take the body onto its clip."""
    clip, near = body.clip.get_block(step), body.settings.transitions.near_blend * body.size
    now = step - clip.first
    offsets = state.positions - clip.positions[now]
    drift = MASS_SHARES @ (state.velocities - clip.positions[now] + clip.positions[now - 1])
    is_facing = np.trace(state.world[0].T @ clip.world[now, 0]) > 2
    return bool(
        is_facing and MASS_SHARES @ norm(offsets)[:, 0] + 10 * norm(drift)[0] < near and not body.character.free
    )


def _continue_falling(
    body: ParticleBody, state: CharacterState, falling: Falling, step: int, style: float, mean_speed: float
) -> CharacterState:
    if not falling.has_ended(body, state, step, mean_speed) or must_stay_down(body, state, step):
        return state._replace(behaviour=falling.update(body, state, step, style))
    if is_keyed_limp(body, step):
        return start_resting(state, falling.gait)
    if body.character.gets_up and find_posture(body, step) == Posture.LOW and _is_near_clip(body, state, step):
        return start_returning(body, state._replace(rigid=None), step)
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
    state = find_way_back(body, state._replace(is_stranded=False), step)
    has_nowhere_to_go = not is_clip_wanted(body, state, step) and not state.ground_velocity.any()
    if has_nowhere_to_go and not has_level_ground(body, state, step):  # the prior would step off
        return start_resting(state._replace(rigid=None), gait)
    return state
