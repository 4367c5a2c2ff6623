"""How long a fallen character stays down."""

from ...scene.keys import STRENGTH, evaluate_keys
from ..acting.ground import count_writhing_steps
from ..character.particle_body import ParticleBody
from ..state import CharacterState


def is_keyed_limp(body: ParticleBody, step: int) -> bool:
    """Whether its keys leave it no strength, now or later."""
    keys = body.character.keys.get(STRENGTH)
    return keys is not None and step * body.frames_per_step >= keys[-1][0] and _is_limp(body, keys[-1][1])


def must_stay_down(body: ParticleBody, state: CharacterState, step: int) -> bool:
    """Whether a body that lies is not yet to get up or to rest."""
    character, direction, lowest_grip = body.character, state.direction, body.settings.rise.lowest_grip * body.size
    if any(not character.gets_up or place[2] < state.ground_height + lowest_grip for _, place in state.held):
        return True  # a pin holds it down, or may yet drag it
    writhing = count_writhing_steps(body, state)
    if writhing and direction.lying_steps < writhing + body.count_steps(not character.gets_up):  # and it settles
        return True
    if character.gets_up and direction.lying_steps * body.step_seconds < direction.down_seconds:
        return True
    keys, frame = character.keys.get(STRENGTH), step * body.frames_per_step
    return keys is not None and frame < keys[-1][0] and _is_limp(body, evaluate_keys(keys, frame))


def _is_limp(body: ParticleBody, strength: float) -> bool:
    return strength < 2 * body.settings.transitions.rag_doll_strength  # with a margin, or it would fall again
