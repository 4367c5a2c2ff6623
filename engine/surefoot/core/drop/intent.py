"""Where a balancing character means to go: after its clip, on at the clip's pace, or toward a target."""

from typing import NamedTuple

import numpy as np

from .figure import Figure
from .particles import LEVEL, SHARES, facing, heading, lengths, wrapped
from .prior import INTENT_STEPS, LOOK_AHEAD, NO_GOAL, Goal, goal_at
from .scene import RECOVERY_SECONDS
from .state import State

WALKING_SPEED = 0.04
"""Metres a step, for an adult."""
ARRIVED, SLOWING = 0.3, 0.9
"""Metres from a target at which an adult stops, and over which it slows down before that."""
SHARPEST_TURN = 0.9
"""Radians between its heading and the one that it asks of the prior."""


class Intent(NamedTuple):
    """In the prior's units."""

    velocity: np.ndarray
    heading: float
    goal: Goal = NO_GOAL


def follows_clip(figure: Figure, step: int) -> bool:
    """Whether it is to return to its clip, and that has a pose to return to."""
    character, clip = figure.character, figure.clip
    lasts = clip.ends_at_rest or step + LOOK_AHEAD[0] < clip.last_step
    return lasts and not character.free and character.target is None


def intend(figure: Figure, state: State, step: int) -> Intent:
    character, clip, scale = figure.character, figure.clip, figure.size * figure.tempo
    if step >= clip.last_step and not follows_clip(figure, step):
        return Intent(np.zeros(3), float(heading(state.positions)))
    track = clip.around(step)
    now = step - track.first
    end = now + INTENT_STEPS if clip.ends_at_rest else min(now + INTENT_STEPS, clip.last_step - track.first)
    start = max(end - INTENT_STEPS // 2, now - 1)
    velocity = SHARES @ (track.positions[end] - track.positions[start]) * LEVEL / (end - start) / scale
    if character.target is not None:
        return _toward(np.array([*character.target, 0]), figure, state, max(lengths(velocity)[0], WALKING_SPEED))
    turn = facing(state.yaw).T
    intent = Intent(velocity @ turn, track.headings[end] + state.yaw)
    # A long recovery is one that finds its own balance for a while before it minds the clip.
    dazed = (step - state.touched) * figure.step_seconds < character.recovery_seconds - RECOVERY_SECONDS
    if dazed or not follows_clip(figure, step):
        return intent
    goal = goal_at(track.positions, track.planted, np.array(now), np.array(end))
    level, turn = [0, 0, track.levels[now]], turn / figure.size
    positions, later = (goal.positions - level) @ turn, (goal.later - level) @ turn
    rates = goal.velocities @ turn / figure.tempo, goal.accelerations @ turn / figure.tempo**2
    return intent._replace(goal=Goal(positions, *rates, later, goal.planted))


def _toward(target: np.ndarray, figure: Figure, state: State, speed: float) -> Intent:
    way, own = (target - SHARES @ state.positions) * LEVEL / figure.size, float(heading(state.positions))
    distance = lengths(way)[0]
    if distance < ARRIVED:
        return Intent(np.zeros(3), own)
    turn = float(np.clip(wrapped(np.arctan2(way[1], way[0]) - own), -SHARPEST_TURN, SHARPEST_TURN))
    if distance < 2 * ARRIVED and abs(turn) == SHARPEST_TURN:  # close enough, and not worth turning round for
        return Intent(np.zeros(3), own)
    return Intent(facing(own + turn)[:, 0] * speed * min(0.3 + distance / SLOWING / 2, 1), own + turn)
