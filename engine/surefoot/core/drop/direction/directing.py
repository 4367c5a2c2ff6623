"""Applies what the animator asked for, besides the pushes' forces, as a simulation goes on."""

import math

from ...scene.description import Push
from ...scene.keys import STRENGTH
from ..behaviours import transitions
from ..behaviours.balancing import Balancing
from ..behaviours.falling import Falling, start_falling
from ..behaviours.playing import Playing
from ..behaviours.returning import Returning
from ..behaviours.rising import Rising
from ..character.particle_body import ParticleBody
from ..planning.postures import Posture, find_posture, is_clip_off_feet
from ..state import CharacterState
from .marks import check_mark, set_mark, stay_in_place
from .waiting import should_clip_wait

TOO_LATE = "It cannot be back on its clip by this frame. Give it longer, or weaken the push."
MARK_OFF_FEET = "Its clip is not on its feet on level ground, so the mark is left out."
KEYS_OFF_FEET = "Its clip is not on its feet on level ground, so its limp and stiff joints do not act here."


def start_push(body: ParticleBody, state: CharacterState, push: Push, step: int) -> CharacterState:
    """The state that has taken the first step of `push`, with that push's direction."""
    direction, frames = state.direction, body.frames_per_step
    if push.back_by is not None:
        seconds = (push.back_by - push.frame) / frames * body.step_seconds
        direction = direction._replace(deadline=math.floor(push.back_by / frames + 1e-6), allowed_seconds=seconds)
    if push.collapse_seconds is not None:
        direction = direction._replace(collapse_step=step + push.collapse_seconds / body.step_seconds)
    down_seconds = max(push.down_seconds, direction.down_seconds - direction.lying_steps * body.step_seconds)
    direction = direction._replace(down_seconds=down_seconds, lying_steps=min(direction.lying_steps, 1), mark=None)
    state = state._replace(direction=direction)
    if push.trips and not isinstance(state.behaviour, Falling):
        state = _fall(body, state, step, is_tripped=True)
    if push.mark is None:
        return state
    if state.rigid is None and find_posture(body, step) != Posture.LEVEL:
        return state._replace(note=MARK_OFF_FEET)
    return set_mark(
        body, transitions.apply_touch(body, state._replace(is_foot_pinned=False), step), tuple(push.mark), step
    )


def follow_keys(body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    """The state in which a character takes `step`. Keys that make it limp or stiff take it off its clip."""
    character, direction = body.character, state.direction
    if not (character.keys or step >= direction.collapse_step):
        return state
    is_impaired = any(name in character.joint_stiffness for name in character.keys)
    state = state._replace(direction=direction._replace(is_impaired=is_impaired))
    is_down = isinstance(state.behaviour, Falling) or (state.behaviour.is_still and state.rigid is not None)
    if STRENGTH in character.keys or step >= direction.collapse_step:
        state = state._replace(strength=character.strength)
        if character.strength < body.settings.transitions.rag_doll_strength and not is_down:
            return _fall(body, state, step)
    if is_impaired and isinstance(state.behaviour, Playing | Returning) and step < body.clip.last_step:
        if find_posture(body, step) != Posture.LEVEL:
            return state._replace(note=KEYS_OFF_FEET)
        return transitions.apply_touch(body, state._replace(is_foot_pinned=False), step)
    return state


def direct_next(body: ParticleBody, before: CharacterState, state: CharacterState, step: int) -> CharacterState:
    """The `state` at `step`, with its direction carried on from the state `before` it."""
    behaviour, direction = state.behaviour, state.direction
    if step == direction.deadline and not (isinstance(behaviour, Playing) and state.acted is None):
        state = state._replace(note=TOO_LATE)
    if isinstance(behaviour, Falling):
        if direction.lying_steps or behaviour.slackness == 1:
            direction = direction._replace(lying_steps=direction.lying_steps + 1)
    elif isinstance(behaviour, Rising) and isinstance(before.behaviour, Falling):
        direction = direction._replace(lying_steps=0, down_seconds=0.0, collapse_step=math.inf)
        state = state._replace(wound=None)
    elif isinstance(behaviour, Playing) and (direction.lying_steps or direction.down_seconds or direction.mark):
        direction = direction._replace(lying_steps=0, down_seconds=0.0, mark=None)
    if body.character.clip_waits and should_clip_wait(body, state, step):
        direction = direction._replace(delay=direction.delay + 1)
    if direction is not state.direction:
        state = state._replace(direction=direction)
    is_cut_short = isinstance(behaviour, Returning) and step == body.clip.last_step and not body.clip.ends_at_rest
    if behaviour.is_still or is_cut_short:
        return check_mark(body, state)
    # Once the clip is over there is nothing to walk back to, unless the animator asked for that.
    has_risen = isinstance(before.behaviour, Rising) and isinstance(behaviour, Balancing)
    is_called_back = direction.mark is not None or step < direction.deadline < math.inf or body.character.clip_waits
    if (
        has_risen
        and step >= body.clip.last_step
        and not (is_called_back or state.is_stranded or is_clip_off_feet(body, step))
    ):
        return stay_in_place(body, state, step)
    return state


def _fall(body: ParticleBody, state: CharacterState, step: int, is_tripped: bool = False) -> CharacterState:
    gait = state.behaviour.intent.gait if isinstance(state.behaviour, Balancing) else None
    return start_falling(body, state._replace(touch_step=step + 1, mishaps=0), step, gait, is_tripped)
