"""Marks: a response is drawn toward its mark, and the clip is moved there."""

import numpy as np

from ...scene.terrain import WALKABLE_NORMAL_Z
from ..behaviours.balancing import Balancing
from ..behaviours.falling import Falling
from ..character.particle_body import ParticleBody
from ..character.particles import ABOVE_FEET, HORIZONTAL, MASS_SHARES, UP, clamp_norm, norm
from ..planning.way_back import is_way_clear
from ..state import CharacterState

MARK_OUT_OF_REACH = "It has no room at its mark, or no level way there, so the mark is left out. Move it."
MARK_TOO_FAR = "Its mark is over {:g} m away, so it is left out. Move it nearer."
MARK_MISSED = "It ends {:.0f} cm from its mark. Move the mark, change the push, or lengthen the clip."


def set_mark(body: ParticleBody, state: CharacterState, mark: tuple[float, ...], step: int) -> CharacterState:
    """`state` with its clip moved to the mark, or with a note."""
    tuning, ground = body.settings.direction, state.ground_height * UP
    start, end = state.root * HORIZONTAL + ground, np.array([*mark, 0]) + ground
    if norm(end - start)[0] > tuning.farthest_mark * body.size:
        return state._replace(note=MARK_TOO_FAR.format(round(tuning.farthest_mark * body.size, 1)))
    frame = step * body.frames_per_step
    if not is_way_clear(body, [start, end], body.settings.way.half_width, frame):
        return state._replace(note=MARK_OUT_OF_REACH)
    stop = _find_stop(body, step - state.direction.delay)
    x, y = mark - body.character.motion.root[stop, :2]
    if not _has_room(body, stop, np.array([x, y, 0]), frame):
        return state._replace(note=MARK_OUT_OF_REACH)
    return state._replace(direction=state.direction._replace(mark=mark, shift=(float(x), float(y))))


def stay_in_place(body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    """`state` with the end of its clip moved to where it stands, or to the first place on its way that has room."""
    motion, direction = body.character.motion, state.direction
    present = np.array([*direction.shift, 0])
    way = (state.root - motion.root[-1]) * HORIZONTAL - present
    for share in 1 - np.arange(0, min(norm(way)[0], body.size), 0.15 * body.size) / norm(way):
        if _has_room(body, len(motion) - 1, shift := present + share * way, step * body.frames_per_step):
            direction = direction._replace(shift=(float(shift[0]), float(shift[1])))
            recovered = step - round(body.character.recovery_seconds / body.step_seconds)  # so that it settles at once
            return state._replace(direction=direction, waypoint=None, touch_step=recovered)
    return state


def draw_to_mark(body: ParticleBody, state: CharacterState, step: int) -> np.ndarray | None:
    """(22, 3) the impulses, in kg m, that bend a stagger or a fall toward its mark."""
    behaviour, mark, tuning = state.behaviour, state.direction.mark, body.settings.direction
    is_falling = isinstance(behaviour, Falling)
    is_staggering = isinstance(behaviour, Balancing) and not behaviour.intent.gait
    if mark is None or not (is_falling or is_staggering):
        return None
    second, velocity = body.count_steps(1), MASS_SHARES @ state.velocities * HORIZONTAL
    way, speed = np.append(mark - state.root[:2], 0), norm(velocity)[0] * second / body.size
    if is_staggering:
        if step > state.touch_step + second or norm(body.clip.get_block(step).belt).max() > 1e-6:
            return None
        share, firmest, wanted = min(speed / 0.5, 1), tuning.staggering_pull, way / (0.6 * second)
    else:  # it may slide a little further than it would have, but does not set out again
        share, firmest = min(speed / 0.08, 1) * (state.direction.lying_steps < second), tuning.falling_pull
        wanted = way * (2 * tuning.sliding_deceleration * body.size / (norm(way) + 0.03 * body.size)) ** 0.5 / second
    change = clamp_norm((wanted - velocity) / (0.08 * second), firmest * body.gravity)
    return np.asarray(share * body.masses * ABOVE_FEET * change)


def check_mark(body: ParticleBody, state: CharacterState) -> CharacterState:
    """For a character whose response has ended."""
    if (mark := state.direction.mark) is None:
        return state
    miss = norm(state.shown_root[:2] - mark)[0]
    note = MARK_MISSED.format(100 * miss) if miss > body.settings.direction.near_mark * body.size else state.note
    return state._replace(direction=state.direction._replace(mark=None), note=note)


def _has_room(body: ParticleBody, clip_frame: int, shift: np.ndarray, frame: float) -> bool:
    """Whether that pose of the clip, moved by `shift`, is clear of the colliders and on the same ground."""
    if not body.terrain.colliders:
        return True
    shape, margin = body.capsule_body, 0.04 * body.size
    points = shape.points(body.character.motion[clip_frame : clip_frame + 1])[0]
    near = body.terrain.find_contacts(points + shift, shape.point_radii, margin, frame)
    is_underfoot = np.isin(near.spheres, shape.foot_points) & (near.normals[:, 2] > WALKABLE_NORMAL_Z)
    feet = points[shape.foot_points.ravel()] + margin * UP
    rise = body.terrain.find_heights_below(feet + shift, frame) - body.terrain.find_heights_below(feet, frame)
    return bool(is_underfoot.all() and abs(rise).max() < margin / 4)


def _find_stop(body: ParticleBody, clip_step: int) -> int:
    """The frame at which the clip has next stood for a second, if it goes on from there, and otherwise its last."""
    motion, near = body.character.motion, body.settings.direction.standing_range * body.size
    first, second = round(clip_step * body.frames_per_step), round(body.count_steps(1) * body.frames_per_step)
    path = motion.root[first:, :2]
    stands = np.flatnonzero(norm(path[second:] - path[:-second]) < near / 2) + second
    has_set_out = len(stands) and norm(path[-1] - path[stands[0]])[0] > near
    return int(first + stands[0]) if has_set_out else len(motion) - 1
