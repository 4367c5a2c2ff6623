"""Where a balancing character means to go: with its clip, or at a pace of its own.

It has its own pace while it is free, steered or dazed, once its clip is over, and on the way back to it after a fall.
"""

import numpy as np

from ..character.particle_body import ParticleBody
from ..character.particles import HORIZONTAL, MASS_SHARES, STEP_RATE, compute_heading, heading_to_axes, norm, wrap_angle
from ..prior import LOOK_AHEAD, Goal, extract_goal
from ..scene import RECOVERY_SECONDS
from ..state import CharacterState
from .gait import SPEEDS, GaitState

WALKING_SPEED, MOVING_SPEED, CATCHING_UP_SPEED = 1.2, 0.3, 1.5
"""m/s, for an adult: toward a target, under which a clip stands, and at most on top of a clip's own."""
SLOWEST = 0.35
"""m/s, at which it starts, stops and turns round."""
PACE_ACCELERATION, PACE_TURN = 1.1, 1.4
"""m/s^2 and rad/s."""
ARRIVED, SETS_OUT, JOINS = 0.3, 0.7, 0.9
"""Metres from a target at which an adult stops and at which it starts again, and from a moving clip that it joins."""
LONGEST_LAG = 0.35
"""m/s, at a walk."""
LOOSEST_YAW = 0.4
"""Radians that the body may turn from its goal before the goal turns with it."""
HURRY, IN_STEP = 0.007, 0.07
"""Strides: gained or lost in a step to fall in with the clip, and apart when it has."""
_LIFTS_RIGHT = 0.08
"""The phase from which a walk starts."""


def has_clip_to_follow(figure: ParticleBody, step: int) -> bool:
    character, clip = figure.character, figure.clip
    lasts = clip.ends_at_rest or step + LOOK_AHEAD[0] < clip.last_step
    return lasts and not character.free and character.target is None


def compute_goal(figure: ParticleBody, state: CharacterState, step: int) -> tuple[Goal, np.ndarray]:
    """In the prior's units; then the local rotations (22, 3, 3) that go with it."""
    if state.pace:
        goal, guide = figure.gait.goal(state.pace)
        turn = heading_to_axes(state.pace.heading).T
        return Goal._make([*(part @ turn for part in goal[:4]), goal.planted]), guide
    track = figure.clip.around(step)
    now = step - track.first
    last = now + LOOK_AHEAD[-1] if figure.clip.ends_at_rest else figure.clip.last_step - track.first
    goal = extract_goal(track.positions, track.planted, np.array(now), np.array(last))
    level, turn = [0, 0, track.levels[now]], heading_to_axes(state.yaw).T / figure.size
    positions, later = (goal.positions - level) @ turn, (goal.later - level) @ turn
    rates = goal.velocities @ turn / figure.tempo, goal.accelerations @ turn / figure.tempo**2
    return Goal(positions, *rates, later, goal.planted), track.motion.rotations[now + 1]


def measure_clip_velocity(figure: ParticleBody, step: int) -> np.ndarray:
    """(3,) level, in an adult's m/s, over about a footstep."""
    track = figure.clip.around(step)
    if step >= figure.clip.last_step:
        return np.zeros(3)
    start, end = step - 1 - track.first, min(step + LOOK_AHEAD[-1], figure.clip.last_step) - track.first
    travel = MASS_SHARES @ (track.positions[end] - track.positions[start]) * HORIZONTAL / (end - start)
    return np.asarray(travel * STEP_RATE / (figure.size * figure.tempo))


def measure_yaw_from_clip(figure: ParticleBody, state: CharacterState, step: int) -> float:
    track = figure.clip.around(step)
    return float(wrap_angle(compute_heading(state.positions) - track.headings[step - track.first]))


def start_gait(figure: ParticleBody, state: CharacterState, step: int, standing: bool = False) -> GaitState:
    """That which carries on from the clip's at `step`, or starts from `standing`."""
    track = figure.clip.around(step)
    forward = measure_clip_velocity(figure, step) @ heading_to_axes(track.headings[step - track.first])[:, 0]
    cruise = float(np.clip(forward, SLOWEST, SPEEDS[-1])) if forward > MOVING_SPEED else 0.0
    phase = _phase(figure, state.positions, state.velocities, cruise)
    return GaitState(0.0 if standing else cruise, phase, float(compute_heading(state.positions)), cruise)


def _phase(figure: ParticleBody, positions: np.ndarray, velocities: np.ndarray, speed: float) -> float:
    axes = heading_to_axes(compute_heading(positions)) / figure.size
    return figure.gait.phase_of(positions @ axes, velocities @ axes / figure.tempo, speed)


def update_goal(figure: ParticleBody, state: CharacterState, step: int) -> CharacterState:
    """`state` with the pace or the yaw that it has at `step`."""
    character = figure.character
    # A long recovery is one that finds its own balance for a while before it minds the clip.
    dazed = max(step - state.touched, 0) * figure.step_seconds < character.recovery_seconds - RECOVERY_SECONDS
    returning = has_clip_to_follow(figure, step) and not dazed
    if state.pace is None:
        if not returning:
            return state._replace(pace=start_gait(figure, state, step))
        turned = float(wrap_angle(measure_yaw_from_clip(figure, state, step) - state.yaw))
        return state._replace(yaw=state.yaw + turned - min(max(turned, -LOOSEST_YAW), LOOSEST_YAW))

    pace, centre = state.pace, MASS_SHARES @ state.positions
    speed, angle = pace.cruise * (step < figure.clip.last_step), pace.heading
    if character.target is not None and step < figure.clip.last_step:
        speed, angle = _toward((np.array([*character.target, 0]) - centre) / figure.size, pace)
    elif returning:
        track, velocity = figure.clip.around(step), measure_clip_velocity(figure, step)
        usual, clip_speed = track.positions[step - track.first], float(norm(velocity)[0])
        way = (MASS_SHARES @ usual - centre) * HORIZONTAL / figure.size
        if clip_speed < MOVING_SPEED:
            speed, angle = _toward(way, pace)
            joins = not speed and not pace.speed
        else:
            wanted = velocity + way * min(0.7, CATCHING_UP_SPEED / norm(way)[0])
            speed, angle = float(norm(wanted)[0]), float(np.arctan2(wanted[1], wanted[0]))
            # It falls into step when it is near, or when it cannot run much faster than the clip anyway.
            outrun = (
                clip_speed + CATCHING_UP_SPEED / 1.5 > SPEEDS[-1] and pace.speed > min(clip_speed, SPEEDS[-1]) - 0.1
            )
            joins = False
            if norm(way)[0] < JOINS or outrun:
                now = step - track.first
                phase = _phase(figure, usual, usual - track.positions[now - 1], pace.speed)
                lag = (phase - pace.phase + 0.5) % 1 - 0.5
                pace, joins = pace._replace(phase=pace.phase + np.sign(lag) * HURRY), abs(lag) < IN_STEP
        if joins:
            return state._replace(pace=None, yaw=measure_yaw_from_clip(figure, state, step))
    return state._replace(pace=_eased(figure, state, pace, speed, angle))


def _toward(way: np.ndarray, pace: GaitState) -> tuple[float, float]:
    """The speed and the heading, for the `way` (3,) to a target in an adult's metres."""
    distance, angle = float(np.hypot(*way[:2])), float(np.arctan2(way[1], way[0]))
    passing = distance < SETS_OUT and abs(wrap_angle(angle - pace.heading)) > 1
    if distance < (ARRIVED if pace.speed else SETS_OUT) or passing:
        return 0.0, pace.heading
    return min(max(pace.cruise, WALKING_SPEED), (PACE_ACCELERATION * (distance - ARRIVED)) ** 0.5), angle


def _eased(figure: ParticleBody, state: CharacterState, pace: GaitState, speed: float, angle: float) -> GaitState:
    own_heading = float(compute_heading(state.positions))
    seconds, turn = figure.tempo / STEP_RATE, float(wrap_angle(angle - pace.heading))
    if not pace.speed:
        return pace._replace(speed=SLOWEST, phase=_LIFTS_RIGHT, heading=own_heading) if speed else pace
    if not speed and pace.speed <= SLOWEST and figure.gait.planted(pace).all():
        return pace._replace(speed=0.0)
    change = speed * max(np.cos(turn), 0) - pace.speed
    # A goal that runs away from the body looks to the prior like a push, so it waits for the body to keep up.
    velocity = (MASS_SHARES @ state.velocities - state.carried) * HORIZONTAL / (figure.size * seconds)
    lag = norm(velocity - pace.speed * heading_to_axes(pace.heading)[:, 0])[0] / (LONGEST_LAG * max(pace.speed, 1))
    keen = seconds * min(max(2 - 2 * lag, 0.25), 1)
    speed = pace.speed + min(max(change, -PACE_ACCELERATION * seconds), PACE_ACCELERATION * keen)
    sharpest = PACE_TURN * keen / max(pace.speed, 1)
    lead = float(wrap_angle(pace.heading + min(max(turn / 4, -sharpest), sharpest) - own_heading))
    return pace._replace(
        speed=min(max(speed, SLOWEST), SPEEDS[-1]),
        phase=(pace.phase + figure.tempo * figure.gait.strides_a_step(pace.speed)) % 1,
        heading=own_heading + min(max(lead, -LOOSEST_YAW), LOOSEST_YAW),
    )
