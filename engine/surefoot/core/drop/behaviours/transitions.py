"""When a character wakes, falls, gets up, hands over to its clip and comes to rest."""

import numpy as np

from ..character.particle_body import ParticleBody
from ..character.particles import (
    FEET,
    HORIZONTAL,
    MASS_SHARES,
    STEP_RATE,
    compute_heading,
    heading_to_axes,
    is_planted,
    norm,
)
from ..planning.goals import MOVING_SPEED, measure_clip_velocity, measure_yaw_from_clip, start_gait, update_goal
from ..planning.return_planner import plan_return
from ..state import SIMULATED, CharacterState, Mode, read_state
from ..surroundings import Surroundings
from .following import is_off_its_feet
from .rising import begin_rising

RAG_DOLL_STRENGTH = 0.05
"""Under this, a touch fells it."""
FARTHEST_FROM_FEET = 0.72
"""Metres from an adult's centre of mass to its nearest foot, past which no step can catch it."""
FASTEST_CAUGHT = 2.85
"""m/s that a sturdy adult may be thrown off its pace by."""
LOWEST_SHARE = 0.62
"""Of the height that its centre of mass should have."""
STANDING_HEIGHT = 0.93
"""Metres, of an adult's centre of mass."""
QUIET_SPEED = 0.004
"""Metres a step: the mean of an adult's particles, or half the fastest."""
LIES_FOR_SECONDS, LONGEST_FALL_SECONDS = 0.35, 2.6
"""A fall is over when the body has been quiet for the first, or is nearly quiet after the second."""
NEAR_POSE, NEAR_TRAVEL = 0.035, 0.004
"""Metres, and metres a step, within which an adult is near its clip as the recovery time ends. Both then widen."""
NOTICED_FORCE = 0.05
"""Body weights. A lighter contact does not start the recovery anew."""
SIDESTEP_TURN = 0.15
"""Radians a step."""
FELLING_FORCE = 0.25
"""Body weights that knock a rising character down again."""


def played(figure: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    """The state at `step` if nothing touches it. One that is being simulated is left as it is."""
    if state.mode is Mode.RETURNING:
        assert state.track is not None
        if step <= state.track.last:
            return read_state(Mode.RETURNING, state.track, step)._replace(touched=state.touched)
        if step > figure.clip.last_step and not figure.clip.ends_at_rest:
            return _resting(state)
    if state.mode is Mode.RESTING or state.mode in SIMULATED:
        return state
    return read_state(Mode.PLAYING, figure.clip.around(step), step)


def wakes(figure: ParticleBody, state: CharacterState, ground: Surroundings, step: int) -> bool:
    """Whether steering or a collider takes a character that is not being simulated off its course."""
    if state.mode is Mode.RESTING:
        return ground.touches and bool(
            ground.moves.any() or (ground.obstacles and ground.obstacles.displacements.any())
        )
    return ground.touches or (step == 0 and figure.character.target is not None)


def jostled(
    figure: ParticleBody, state: CharacterState, step: int, force: float, blocking: np.ndarray
) -> CharacterState:
    """After a contact of `force` body weights. A walker turns aside to get past what is `blocking` (3,) its way."""
    if force < NOTICED_FORCE:
        return state
    ahead, left, _ = blocking @ heading_to_axes(compute_heading(state.positions)) / force
    walks = state.pace.speed if state.pace else norm(measure_clip_velocity(figure, step))[0] > MOVING_SPEED
    if walks and ahead < 0:
        aside = SIDESTEP_TURN * figure.tempo * min(-ahead, 1) * (1 if left > 0 else -1)
        pace = state.pace and state.pace._replace(heading=state.pace.heading + aside)
        state = state._replace(yaw=state.yaw + aside, pace=pace)
    return touched(figure, state, step, force)


def touched(figure: ParticleBody, state: CharacterState, step: int, force: float = 0.0) -> CharacterState:
    """The state from which a touch, of `force` body weights, is simulated."""
    strength = figure.character.strength
    if state.mode not in SIMULATED:
        lying = state.mode is Mode.RESTING and _height(state) < LOWEST_SHARE * STANDING_HEIGHT * figure.size
        state = state._replace(mode=Mode.FALLING if lying else Mode.BALANCING, since=step, held=state.local, track=None)
        state = state._replace(yaw=measure_yaw_from_clip(figure, state, step), quiet=0, touched=step + 1)
        state = update_goal(figure, state, step)
    if state.mode is Mode.RISING and force < FELLING_FORCE:
        return state
    if state.mode is Mode.RISING or (state.mode is Mode.BALANCING and strength < RAG_DOLL_STRENGTH):
        state = state._replace(mode=Mode.FALLING, since=step)
    return state._replace(touched=step + 1, strength=strength)


def reviewed(figure: ParticleBody, state: CharacterState, step: int, style: float) -> CharacterState:
    """The simulated `state` at `step`, in the mode in which it goes on."""
    speeds = norm(state.velocities - state.carried)[:, 0] / (figure.size * figure.tempo)
    speed = max(MASS_SHARES @ speeds, speeds.max() / 2)
    state = state._replace(quiet=state.quiet + 1 if speed < QUIET_SPEED and step > state.touched else 0)
    if state.mode is Mode.BALANCING:
        return _balancing(figure, state, step)
    if state.mode is Mode.RISING:
        assert state.track is not None
        if step < state.track.last:
            return state
        pace = start_gait(figure, state, step, standing=True)
        pace = pace._replace(cruise=state.pace.cruise) if state.pace else pace
        down = state.track.down[-1]
        return state._replace(mode=Mode.BALANCING, since=step, touched=step, held=state.local, down=down, pace=pace)
    overdue = (
        step - max(state.since, state.touched) > figure.steps(LONGEST_FALL_SECONDS)
        and MASS_SHARES @ speeds < 3 * QUIET_SPEED
    )
    if state.quiet < figure.steps(LIES_FOR_SECONDS) and not overdue:
        return state
    if figure.character.gets_up:
        return begin_rising(figure, state, step, style)
    return state if state.carried.any() else _resting(state)


def _resting(state: CharacterState) -> CharacterState:
    return state._replace(mode=Mode.RESTING, velocities=np.zeros_like(state.velocities), earlier=state.local)


def _height(state: CharacterState) -> float:
    return float(MASS_SHARES @ state.positions[:, 2] - state.level)


def _lost_balance(figure: ParticleBody, state: CharacterState, step: int) -> bool:
    track, size, centre = figure.clip.around(step), figure.size, MASS_SHARES @ state.positions
    usual_height = MASS_SHARES @ track.positions[step - track.first, :, 2] - track.levels[step - track.first]
    if _height(state) < LOWEST_SHARE * min(np.inf if state.pace else usual_height, STANDING_HEIGHT * size):
        return True
    from_feet = norm((state.positions[FEET] - centre) * HORIZONTAL).min()
    if from_feet > FARTHEST_FROM_FEET * size and not is_off_its_feet(figure, state, step):
        return True
    if step > state.touched:
        return False
    pace = state.pace
    wanted = (
        pace.speed * heading_to_axes(pace.heading)[:, 0]
        if pace
        else heading_to_axes(state.yaw) @ measure_clip_velocity(figure, step)
    )
    velocity = (MASS_SHARES @ state.velocities - state.carried) * HORIZONTAL * STEP_RATE / (size * figure.tempo)
    return bool(norm(velocity - wanted)[0] > FASTEST_CAUGHT * (0.25 + 0.75 * state.strength))


def _near_clip(figure: ParticleBody, state: CharacterState, step: int) -> bool:
    track, size = figure.clip.around(step), figure.size
    now, turn = step - track.first, heading_to_axes(state.yaw).T
    due = (step - state.touched) * figure.step_seconds / figure.character.recovery_seconds
    # A clip that floats may be returned to from the floor, but no clip from the top of an obstacle.
    elsewhere = abs(state.level - track.levels[now]) > 0.09 * size and state.level > figure.floor_height + 0.01 * size
    if due < 0.4 or state.ridden or state.sloped or elsewhere:
        return False
    apart = state.positions - track.positions[now] @ turn
    parting = state.velocities - (track.positions[now] - track.positions[now - 1]) @ turn
    pose_gap = MASS_SHARES @ norm(apart - MASS_SHARES @ apart)[:, 0] / size
    travel_gap = norm(MASS_SHARES @ parting * HORIZONTAL)[0] / (size * figure.tempo)
    in_step, slack = (is_planted(state.down) == track.planted[now]).all(), 0.5 + due**3
    return bool((in_step or due > 2) and pose_gap < NEAR_POSE * slack and travel_gap < NEAR_TRAVEL * slack)


def _balancing(figure: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    if _lost_balance(figure, state, step):
        return state._replace(mode=Mode.FALLING, since=step, quiet=0)
    state = update_goal(figure, state, step)
    if not state.pace and _near_clip(figure, state, step):
        return state._replace(mode=Mode.RETURNING, since=step, track=plan_return(figure, state, step))
    stranded = not state.pace.speed if state.pace else state.ridden or state.sloped
    still = stranded and state.quiet > figure.steps(0.3) and state.down[2:].all() and not state.carried.any()
    return _resting(state) if still and step > figure.clip.last_step else state
