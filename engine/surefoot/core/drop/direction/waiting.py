"""When a clip waits for its character."""

from ..behaviours.balancing import Balancing
from ..character.particle_body import ParticleBody
from ..character.particles import HORIZONTAL, MASS_SHARES, norm
from ..planning.goals import is_clip_wanted, measure_clip_velocity
from ..rigid.stepping import RigidBehaviour
from ..state import CharacterState


def should_clip_wait(body: ParticleBody, state: CharacterState, step: int) -> bool:
    """A clip that stands is held. One that travels is held only while the character is down, or well behind it."""
    character, behaviour, tuning = body.character, state.behaviour, body.settings.goal
    if character.free or character.target is not None or state.is_stranded or step >= body.clip.last_step:
        return False
    if isinstance(behaviour, RigidBehaviour):
        return character.gets_up
    if not isinstance(behaviour, Balancing) or state.was_carried or state.direction.is_impaired:
        return False
    if step > state.touch_step + body.count_steps(body.settings.direction.longest_wait):
        return False
    clip, velocity = body.clip.get_block(step), measure_clip_velocity(body, step)
    now = step - clip.first
    if norm(velocity)[0] < tuning.moving_speed:
        return bool(behaviour.intent.gait or (clip.planted[now - 1 : now + 4].all() and not clip.belt[now].any()))
    if not behaviour.intent.gait:
        return False
    way = MASS_SHARES @ (clip.positions[now] - state.positions) * HORIZONTAL / body.size
    return not is_clip_wanted(body, state, step) or bool(way @ velocity > tuning.joining_distance * norm(velocity)[0])
