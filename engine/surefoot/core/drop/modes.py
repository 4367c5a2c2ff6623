"""When a character wakes, falls, gets up, hands over to its clip and comes to rest."""

import numpy as np

from .figure import Figure
from .homing import plan_return
from .intent import follows_clip
from .particles import FEET, LEVEL, SHARES, facing, heading, lengths, wrapped
from .rising import begin_rising
from .state import SIMULATED, Mode, State, on_track

RAG_DOLL_STRENGTH = 0.05
"""Under this, a touch fells it."""
FARTHEST_FROM_FEET = 0.66
"""Metres from an adult's centre of mass to its nearest foot, past which no step can catch it."""
FASTEST_CAUGHT = 0.095
"""Metres a step that a sturdy adult may differ from its clip by."""
LOWEST_SHARE = 0.62
"""Of the height that its centre of mass should have."""
STANDING_HEIGHT = 0.93
"""Metres, of an adult's centre of mass."""
QUIET_SPEED = 0.004
"""Metres a step: the mean of an adult's particles."""
LIES_FOR_SECONDS, LONGEST_FALL_SECONDS = 0.35, 2.6
NEAR_POSE, NEAR_TRAVEL = 0.035, 0.004
"""Metres, and metres a step, within which an adult is near its clip as the recovery time ends. Both then widen."""
LOOSEST_YAW = 0.4
"""Radians that the body may turn from its goal before the goal turns with it."""
FELLING_FORCE = 0.25
"""Body weights that knock a rising character down again."""


def played(figure: Figure, state: State, step: int) -> State:
    """The state at `step` of a character that is not being simulated."""
    if state.mode is Mode.RETURNING:
        assert state.track is not None
        if step <= state.track.last:
            return on_track(Mode.RETURNING, state.track, step)._replace(touched=state.touched)
        if step > figure.clip.last_step and not figure.clip.ends_at_rest:
            return _resting(state)
    return state if state.mode is Mode.RESTING else on_track(Mode.PLAYING, figure.clip.around(step), step)


def touched(figure: Figure, state: State, step: int, force: float = 0.0) -> State:
    """The state from which a touch, of `force` body weights, is simulated."""
    strength = figure.character.strength
    if state.mode not in SIMULATED:
        lying = state.mode is Mode.RESTING and _height(state) < LOWEST_SHARE * STANDING_HEIGHT * figure.size
        state = state._replace(mode=Mode.FALLING if lying else Mode.BALANCING, since=step, held=state.local, track=None)
        state = state._replace(yaw=_yaw_from_clip(figure, state, step), quiet=0)
    if state.mode is Mode.RISING and force < FELLING_FORCE:
        return state
    if state.mode is Mode.RISING or (state.mode is Mode.BALANCING and strength < RAG_DOLL_STRENGTH):
        state = state._replace(mode=Mode.FALLING, since=step)
    return state._replace(touched=step + 1, strength=strength)


def reviewed(figure: Figure, state: State, step: int, style: float) -> State:
    """The simulated `state` at `step`, in the mode in which it goes on."""
    speed = SHARES @ lengths(state.velocities - state.carried)[:, 0] / (figure.size * figure.tempo)
    state = state._replace(quiet=state.quiet + 1 if speed < QUIET_SPEED and step > state.touched else 0)
    if state.mode is Mode.BALANCING:
        return _balancing(figure, state, step)
    if state.mode is Mode.RISING:
        assert state.track is not None
        if step < state.track.last:
            return state
        down, yaw = state.track.down[-1], _yaw_from_clip(figure, state, step)
        return state._replace(mode=Mode.BALANCING, since=step, touched=step, held=state.local, down=down, yaw=yaw)
    overdue = step - max(state.since, state.touched) > figure.steps(LONGEST_FALL_SECONDS) and speed < 3 * QUIET_SPEED
    if state.quiet < figure.steps(LIES_FOR_SECONDS) and not overdue:
        return state
    if figure.character.gets_up:
        return begin_rising(figure, state, step, style)
    return state if state.carried.any() else _resting(state)


def _resting(state: State) -> State:
    return state._replace(mode=Mode.RESTING, velocities=np.zeros_like(state.velocities), earlier=state.local)


def _height(state: State) -> float:
    return float(SHARES @ state.positions[:, 2] - state.level)


def _yaw_from_clip(figure: Figure, state: State, step: int) -> float:
    track = figure.clip.around(step)
    return float(wrapped(heading(state.positions) - track.headings[step - track.first]))


def _balancing(figure: Figure, state: State, step: int) -> State:
    track, size, follows = figure.clip.around(step), figure.size, follows_clip(figure, step)
    now, centre = step - track.first, SHARES @ state.positions
    usual, usual_centre = track.positions[now], SHARES @ track.positions[now]
    turn = facing(state.yaw).T
    travel = SHARES @ (state.velocities - (usual - track.positions[now - 1]) @ turn) - state.carried
    travel_gap = lengths(travel * LEVEL)[0] / (size * figure.tempo)

    from_feet = lengths((state.positions[FEET] - centre) * LEVEL).min() / size
    low = _height(state) < LOWEST_SHARE * min(usual_centre[2] - track.levels[now], STANDING_HEIGHT * size)
    hit = step <= state.touched and travel_gap > FASTEST_CAUGHT * (0.25 + 0.75 * state.strength)
    if low or from_feet > FARTHEST_FROM_FEET or hit:
        return state._replace(mode=Mode.FALLING, since=step, quiet=0)

    turned = float(wrapped(heading(state.positions) - track.headings[now] - state.yaw))
    state = state._replace(yaw=state.yaw + turned - min(max(turned, -LOOSEST_YAW), LOOSEST_YAW))
    if not follows:
        settled = step > figure.clip.last_step and state.quiet > figure.steps(0.3) and state.down[2:].all()
        return _resting(state) if settled and not state.carried.any() else state

    due = (step - state.touched) * figure.step_seconds / figure.character.recovery_seconds
    if due < 0.4 or state.carried.any() or abs(state.level - track.levels[now]) > 0.09 * size:
        return state
    pose_gap = SHARES @ lengths(state.positions - centre - (usual - usual_centre) @ turn)[:, 0] / size
    in_step = ((state.down[:2] | state.down[2:]) == track.planted[now]).all()
    slack = 0.5 + due**3
    if (in_step or due > 2) and pose_gap < NEAR_POSE * slack and travel_gap < NEAR_TRAVEL * slack:
        return state._replace(mode=Mode.RETURNING, since=step, track=plan_return(figure, state, step))
    return state
