"""Whether a character can walk back to its clip: straight, round something, or not at all."""

from itertools import product

import numpy as np

from ..character.particle_body import ParticleBody
from ..character.particles import FEET, HORIZONTAL, UP, cross, norm, normalise
from ..state import CharacterState
from ..touches import is_inside_collider
from .goals import Intent, is_clip_wanted
from .postures import Posture, find_posture
from .sitting_down import find_stance

NO_WAY_BACK = "It has no level way back to its clip, so it stays where it is."
CLIP_FLOATS = "Its clip is above the ground, so it cannot go back. Set the floor's height, or add a collider under it."
CLIP_IS_INSIDE = "Its clip is inside a collider, so it steps out and cannot go back. Move one of the two."
CLIP_IS_DOWN = "Its clip lies, or has a seat with no room before it, so it stays on its feet."
_BODY_HEIGHTS = np.array([0.12, 0.45, 0.8, 1.15, 1.5])
"""Metres from the ground up to the underside of each sphere that stands for a walker."""


def is_review_due(body: ParticleBody, state: CharacterState, step: int) -> bool:
    elapsed = step - state.touch_step
    return elapsed > 0 and not elapsed % max(round(body.count_steps(body.settings.way.review_seconds)), 1)


def review_way_back(body: ParticleBody, state: CharacterState, intent: Intent, step: int) -> CharacterState:
    """Looks at the way now and then, once the character has had time to recover."""
    if not is_review_due(body, state, step):
        return state
    if state.is_stranded and step > body.clip.last_step + body.count_steps(1):
        return state
    is_due = intent.gait or (step - state.touch_step) * body.step_seconds > body.character.recovery_seconds
    return find_way_back(body, state, step) if is_due else state


def find_way_back(body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    """`state` with the waypoint that it needs, if any, or stranded."""
    if not is_clip_wanted(body, state._replace(is_stranded=False), step) or state.was_carried:
        return state
    if state.mishaps > 1:  # it fell again on the way
        return state._replace(is_stranded=True, waypoint=None, note=NO_WAY_BACK)
    way, note = _find_way(body, state, step, step)
    if not note:
        return state._replace(is_stranded=False, waypoint=way)
    # It waits, with nothing to report, for a clip that will come within its reach.
    if step < body.clip.last_step:
        note = _find_way(body, state._replace(waypoint=None), step, body.clip.last_step)[1]
    return state._replace(is_stranded=True, waypoint=None, note=state.note or note)


def has_level_ground(body: ParticleBody, state: CharacterState, step: int) -> bool:
    """Whether a character that has got up has room to shuffle its feet, and is not on steps or at an edge."""
    turns = np.arange(8) * np.pi / 4
    ring = body.settings.rise.widest_wobble * np.column_stack([np.cos(turns), np.sin(turns), np.ones(8)])
    feet = state.positions[FEET]
    places = np.concatenate([feet, feet.mean(0) + ring * body.size])
    heights = body.terrain.find_heights_below(places, step * body.frames_per_step)
    return bool(heights.max() - heights.min() < 2 * body.settings.way.highest_kerb * body.size)


def _find_way(body: ParticleBody, state: CharacterState, step: int, clip_step: int) -> tuple[np.ndarray | None, str]:
    """The waypoint, if it needs one, on the way to where the clip is at `clip_step`; or why there is no way."""
    if (posture := find_posture(body, clip_step)) == Posture.FLOATING:
        return None, CLIP_FLOATS
    stance = find_stance(body, state, step, clip_step) if posture == Posture.SEATED else None
    if posture in (Posture.SEATED, Posture.LOW) and stance is None and clip_step >= body.clip.last_step:
        return None, CLIP_IS_DOWN
    if not body.terrain.colliders:
        return None, ""
    if is_inside_collider(body, clip_step):
        return None, CLIP_IS_INSIDE
    tuning, clip, frame = body.settings.way, body.clip.get_block(clip_step), step * body.frames_per_step
    start = state.root * HORIZONTAL + state.ground_height * UP
    end = clip.positions[clip_step - clip.first, 0] * HORIZONTAL + clip.ground_heights[clip_step - clip.first] * UP
    if stance is not None:
        end = stance.root[0] * HORIZONTAL + state.ground_height * UP
    if norm(end - start)[0] < 2 * tuning.spacing * body.size:
        return None, ""
    is_on_detour = state.waypoint is not None and norm((state.waypoint - start) * HORIZONTAL)[0] > 0.4 * body.size
    if is_way_clear(body, [start, end], tuning.detour_half_width if is_on_detour else tuning.half_width, frame):
        return None, ""
    if is_on_detour:
        return state.waypoint, ""
    aside = normalise(cross(end - start, UP)) * body.size
    for offset, share, side in product(tuning.detours, (0.5, 0.15), (1, -1)):
        waypoint = start + share * (end - start) + side * offset * aside
        if is_way_clear(body, [start, waypoint, end], tuning.detour_half_width, frame):
            return waypoint, ""
    return None, NO_WAY_BACK


def is_way_clear(body: ParticleBody, corners: list[np.ndarray], half_width: float, frame: float) -> bool:
    """Whether a walker gets from the first of these places on the ground to the last."""
    tuning, size, path = body.settings.way, body.size, np.array(corners)
    along = np.append(0, np.cumsum(norm(np.diff(path, axis=0))))
    stops = np.linspace(0, along[-1], min(int(along[-1] / (tuning.spacing * size)) + 2, 400))
    places = np.column_stack([np.interp(stops, along, column) for column in path.T])
    places[:, 2] = body.terrain.find_heights_below(places + 0.4 * size * UP, frame)
    if abs(np.diff([path[0, 2], *places[:, 2]])).max() > tuning.highest_kerb * size:
        return False
    # It may set out from, and arrive at, a place that is close to a wall.
    radii = np.minimum(half_width * size, tuning.half_width * size + np.minimum(stops, along[-1] - stops) / 3)
    centres = places + (_BODY_HEIGHTS[:, None] * size + radii)[..., None] * UP
    centres[..., 2] = np.minimum(centres[..., 2], places[:, 2] + 1.65 * size - radii)
    return not len(
        body.terrain.find_contacts(centres.reshape(-1, 3), np.tile(radii, len(centres)), frame=frame).spheres
    )
