"""A character's acting from step to step: which gestures play, and what they do to its pose."""

import math
from typing import NamedTuple

import numpy as np

from ...scene.pins import name_pin
from ..behaviours.balancing import Balancing
from ..behaviours.falling import Falling, start_falling
from ..behaviours.rising import Rising
from ..character.particle_body import ParticleBody
from ..character.particles import norm
from ..planning.postures import Posture, find_posture
from ..rigid.body import Held
from ..state import CharacterState, SimulatedBehaviour, Wound
from .answers import answer_hit
from .brace import Brace, find_braces
from .carriage import Carriage, start_carriage
from .clutch import Clutch
from .gesture import CHEST, Cue, Gesture, Hit
from .hold import Hold
from .layer import Layer, play_gestures
from .pinning import LET_GO, close_pins, take_pins

_STANDING = Posture.LEVEL, Posture.UNEVEN, Posture.FLOATING


class ActingState(NamedTuple):
    now: float = 0.0  # an adult's seconds
    gestures: tuple[Gesture, ...] = ()
    layer: Layer = Layer()
    pins_taken: frozenset[int] = frozenset()


def feel_hit(
    body: ParticleBody, state: CharacterState, joint: int, impulse: np.ndarray, seconds: float, dice: np.ndarray
) -> Hit:
    """`impulse` (3,) is in N s, and takes `seconds`."""
    tuning, length = body.settings.acting, norm(impulse)[0]
    speed = length * min(tuning.felt_seconds / max(seconds, 1e-9), 1) / (body.character.mass * body.size**0.5)
    return Hit(joint, impulse @ state.world[CHEST] / length, speed, seconds <= tuning.longest_blow, dice)


def take_hit(
    body: ParticleBody, state: CharacterState, performance: ActingState, hit: Hit, step: int
) -> tuple[CharacterState, ActingState]:
    if not body.character.acting:
        return state, performance
    tuning, gestures = body.settings.acting, answer_hit(Cue(body, state, step, performance.now), hit)
    if gestures:
        state = state._replace(wound=Wound(hit.joint, step, int(hit.dice[0] > 0), state.direction.lying_steps > 0))
    holds = [gesture for gesture in performance.gestures if isinstance(gesture, Hold)]
    others = [gesture for gesture in (*performance.gestures, *gestures) if not isinstance(gesture, Hold)]
    return state, performance._replace(gestures=(*holds, *others[-tuning.most_gestures :]))


def sum_efforts(body: ParticleBody, state: CharacterState, performance: ActingState, step: int) -> np.ndarray | None:
    """(22, 3) the impulses, in kg m, of hands that brace and of pins that hold."""
    if not (performance.gestures and isinstance(state.behaviour, SimulatedBehaviour)):
        return None
    cue = Cue(body, state, step, performance.now)
    efforts = [effort for gesture in performance.gestures if (effort := gesture.exert(cue)) is not None]
    return np.sum(efforts, axis=0) if efforts else None


def perform(
    body: ParticleBody, before: CharacterState, state: CharacterState, performance: ActingState, step: int
) -> tuple[CharacterState, ActingState]:
    """The `state` at `step` with its acted pose. `before` is the last step's."""
    behaviour, pins = state.behaviour, body.character.pins
    is_balancing = isinstance(behaviour, Balancing)
    has_pins_left = len(performance.pins_taken) < len(pins)
    if behaviour.is_still and before.behaviour.is_still:
        return state, performance
    if not (performance.gestures or before.acted or has_pins_left or is_balancing):
        return state, performance
    cue, layer = (
        Cue(body, state, step, performance.now + _measure_pace(body, state, performance, step)),
        performance.layer,
    )
    gestures = [going for gesture in performance.gestures if (going := gesture.update(cue))]
    if state.rigid and not is_balancing:
        return _hold_while_down(cue, gestures, performance)
    posture = Posture.LEVEL if is_balancing else find_posture(body, step)
    if posture in (Posture.LOW, Posture.INVERTED):
        gestures = [gesture for gesture in gestures if isinstance(gesture, Hold)]
    elif is_balancing and body.character.acting:
        gestures += _start_gestures(cue, gestures)

    taken, note = performance.pins_taken, ""
    if has_pins_left:
        holds, taken, note = take_pins(cue, before, taken)
        gestures += [going for hold in holds if (going := hold.update(cue))]
    for hold in [each for each in gestures if is_balancing and isinstance(each, Hold) and each.is_foot]:
        gestures = [each for each in gestures if each is not hold]  # it needs both feet to walk
        note = LET_GO.format(name_pin(pins[hold.pin], hold.pin))
    acted = None
    if gestures or before.acted:
        acted, layer = play_gestures(cue, tuple(gestures), layer, posture in _STANDING)
    is_foot_pinned = any(isinstance(each, Hold) and each.is_foot for each in gestures)
    state = state._replace(
        acted=acted, note=note or state.note, is_foot_pinned=is_foot_pinned, held=_list_held(cue, gestures)
    )
    return state, ActingState(cue.now, tuple(gestures), layer, taken)


def _hold_while_down(cue: Cue, gestures: list[Gesture], performance: ActingState) -> tuple[CharacterState, ActingState]:
    """The rigid body's muscles act instead of gestures, from the pose that it was handed. Only pins go on."""
    body, state, kept = cue.body, cue.state, list[Gesture]()
    for hold in (each for each in gestures if isinstance(each, Hold)):
        is_lost = hold.is_eased or state.mishaps > 1  # it has kept the body from getting up
        if isinstance(state.behaviour, Rising):
            is_lost |= norm(hold.measure_shortfall(cue, state.behaviour.plan.positions[-1], 1))[0] > 0.1 * body.size
        if is_lost:
            state = state._replace(note=LET_GO.format(name_pin(body.character.pins[hold.pin], hold.pin)))
        else:
            kept.append(hold)
    state = state._replace(acted=None, is_foot_pinned=False, held=_list_held(cue, kept))
    return state, ActingState(cue.now, tuple(kept), pins_taken=performance.pins_taken)


def _list_held(cue: Cue, gestures: list[Gesture]) -> Held:
    return tuple(each.locate_next(cue) for each in gestures if isinstance(each, Hold) and not each.is_eased)


def keep_pins(
    body: ParticleBody, state: CharacterState, performance: ActingState, step: int
) -> tuple[CharacterState, ActingState]:
    """The last change to the pose at `step`, after its correction."""
    holds = [each for each in performance.gestures if isinstance(each, Hold) and not (each.is_met or each.is_eased)]
    if not holds or state.behaviour.is_still:
        return state, performance
    cue = Cue(body, state, step, performance.now)
    closed, lost = close_pins(cue, holds)
    if lost and isinstance(state.behaviour, Balancing) and not state.mishaps:  # only the rigid body can hang by a pin
        closed = start_falling(body, closed, step, state.behaviour.intent.gait)
    if not lost:
        return closed, performance
    miss = lost[0].measure_miss(cue, closed)
    is_near = norm(miss)[0] < body.settings.direction.widest_miss * body.size
    if isinstance(closed.behaviour, Falling) and closed.correction and is_near:  # a taut limb pulls the whole body
        shift = closed.correction.shift + np.maximum(miss, [-np.inf, -np.inf, -0.01 * body.size])
        return closed._replace(correction=closed.correction._replace(shift=shift)), performance
    for hold in lost:
        held = tuple(each for each in state.held if each[0] != hold.part)
        state = state._replace(note=LET_GO.format(name_pin(body.character.pins[hold.pin], hold.pin)), held=held)
        performance = performance._replace(gestures=tuple(each for each in performance.gestures if each is not hold))
    return state, performance


def _measure_pace(body: ParticleBody, state: CharacterState, performance: ActingState, step: int) -> float:
    """The seconds of its gestures that a character plays in a step. It plays them faster to keep a deadline."""
    pace, deadline = 1 / body.count_steps(1), state.direction.deadline
    if not step < deadline < math.inf:
        return pace
    ends = [each.start + each.seconds for each in performance.gestures if each.seconds < math.inf]
    steps_left = max(deadline - step - body.count_steps(body.settings.acting.letting_go_seconds + 0.15), 1)
    return min(max((max(ends, default=0) - performance.now) / steps_left, pace), 3 * pace)


def _start_gestures(cue: Cue, playing: list[Gesture]) -> list[Gesture]:
    """Those that no hit starts, but what the body finds itself doing."""
    body, started = cue.body, list[Gesture]()
    is_staggering = cue.step < cue.state.touch_step + body.count_steps(body.settings.acting.staggering_seconds)
    if body.terrain.colliders and is_staggering and cue.state.wound:
        busy = {gesture.side for gesture in playing if isinstance(gesture, Brace)}
        if sides := [side for side in (0, 1) if side not in busy]:
            is_hurt, tuning = any(isinstance(gesture, Clutch) for gesture in playing), body.settings.acting
            started += find_braces(cue, sides, tuning.hurt_bracing_speed if is_hurt else tuning.bracing_speed)
    is_due = cue.step % 5 == 0 and not any(isinstance(gesture, Carriage) for gesture in playing)
    if is_due and (carriage := start_carriage(cue)):
        started.append(carriage)
    return started
