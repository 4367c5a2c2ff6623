"""Where a balancing character means to go: along its clip, or with the gait model.

It uses the gait model while it is free, steered or dazed, once its clip is over, and on its way back after a fall.
Speeds and distances here are an adult's.
"""

from typing import NamedTuple

import numpy as np

from ...motion.resampling import NATIVE_FPS
from ...scene.description import RECOVERY_SECONDS
from ..character.particle_body import ParticleBody
from ..character.particles import HORIZONTAL, MASS_SHARES, compute_heading, heading_to_axes, norm, wrap_angle
from ..prior import LANDMARKS, LOOK_AHEAD, Goal, extract_goal
from ..settings import GoalSettings
from ..state import CharacterState
from .gait import SPEEDS, GaitState, weigh_style
from .gait_style import measure_gait_style
from .postures import is_clip_off_feet

_STARTING_PHASE = 0.15
"""A walk starts just after the phase at which the right foot lifts."""


class Intent(NamedTuple):
    """The goal is `gait` if there is one, and otherwise the clip, turned by `yaw` radians."""

    yaw: float
    gait: GaitState | None


def compute_goal(body: ParticleBody, intent: Intent, step: int) -> tuple[Goal, np.ndarray]:
    """The goal in the prior's units, and the local rotations (22, 3, 3) that go with it."""
    if intent.gait:
        goal, guide = body.gait_model.restyle(intent.gait.style).compute_goal(intent.gait)
        turn = heading_to_axes(intent.gait.heading).T
        return Goal._make([*(part @ turn for part in goal[:4]), goal.planted]), guide
    clip = body.clip.get_block(step)
    now = step - clip.first
    last = now + LOOK_AHEAD[-1] if body.clip.ends_at_rest else body.clip.last_step - clip.first
    goal = extract_goal(clip.positions, clip.planted, np.array(now), np.array(last))
    if (belt := clip.belt[now]).any():  # the prior knows a walk in place as a walk over ground that moves
        later = goal.later - np.repeat(np.minimum(LOOK_AHEAD, last - now), len(LANDMARKS))[:, None] * belt
        goal = goal._replace(velocities=goal.velocities - belt, later=later)
    ground, turn = [0, 0, clip.ground_heights[now]], heading_to_axes(intent.yaw).T / body.size
    positions, later = (goal.positions - ground) @ turn, (goal.later - ground) @ turn
    velocities, accelerations = goal.velocities @ turn / body.tempo, goal.accelerations @ turn / body.tempo**2
    return Goal(positions, velocities, accelerations, later, goal.planted), clip.motion.rotations[now + 1]


def update_goal(body: ParticleBody, state: CharacterState, intent: Intent, step: int) -> Intent:
    """The `intent` of the step before, carried on to `step`."""
    tuning, target, gait = body.settings.goal, body.character.target, intent.gait
    if gait is None:
        if not is_clip_wanted(body, state, step):
            return intent._replace(gait=start_gait(body, state, step))
        turned = float(wrap_angle(measure_yaw_from_clip(body, state, step) - intent.yaw))
        return intent._replace(yaw=intent.yaw + turned - _clamp(turned, tuning.loosest_yaw))
    speed, heading = gait.cruise_speed * (step < body.clip.last_step and not state.is_stranded), gait.heading
    if target is not None and step < body.clip.last_step:
        speed, heading = _steer((np.array([*target, 0]) - MASS_SHARES @ state.positions) / body.size, gait, tuning)
    elif state.waypoint is not None and is_clip_wanted(body, state, step):
        x, y, _ = state.waypoint - state.root
        speed, heading = tuning.detour_speed, float(np.arctan2(y, x))
    elif is_clip_wanted(body, state, step):
        chase = _chase_clip(body, state, gait, step)
        if chase is None and not is_clip_off_feet(body, step):
            return Intent(measure_yaw_from_clip(body, state, step), None)
        gait, speed, heading = chase or (gait, 0.0, gait.heading)
    return intent._replace(gait=_advance_gait(body, state, gait, speed, heading))


def start_gait(body: ParticleBody, state: CharacterState, step: int) -> GaitState:
    """The gait that carries on from the body's pose, at the clip's forward speed and in its style."""
    tuning, clip = body.settings.goal, body.clip.get_block(step)
    forward = measure_clip_velocity(body, step) @ heading_to_axes(clip.headings[step - clip.first])[:, 0]
    speed = float(np.clip(forward, tuning.slowest_speed, SPEEDS[-1])) if forward > tuning.moving_speed else 0.0
    phase = _match_phase(body, state.positions, state.velocities, speed)
    style = measure_gait_style(body, step, speed)
    return GaitState(speed, phase, float(compute_heading(state.positions)) - style.turn, speed, style)


def measure_clip_velocity(body: ParticleBody, step: int) -> np.ndarray:
    """(3,) horizontal m/s, averaged over about one footstep."""
    clip, last_step = body.clip.get_block(step), body.clip.last_step
    if step >= last_step:
        return np.zeros(3)
    start, end = step - 1 - clip.first, min(step + LOOK_AHEAD[-1], last_step) - clip.first
    travel = MASS_SHARES @ (clip.positions[end] - clip.positions[start]) * HORIZONTAL / (end - start)
    return np.asarray(travel * NATIVE_FPS / (body.size * body.tempo))


def measure_yaw_from_clip(body: ParticleBody, state: CharacterState, step: int) -> float:
    clip = body.clip.get_block(step)
    return float(wrap_angle(compute_heading(state.positions) - clip.headings[step - clip.first]))


def is_clip_wanted(body: ParticleBody, state: CharacterState, step: int) -> bool:
    character, clip = body.character, body.clip
    # A character with a long recovery time first finds its own balance, for the time beyond the default.
    is_dazed = max(step - state.touch_step, 0) * body.step_seconds < character.recovery_seconds - RECOVERY_SECONDS
    has_clip_left = clip.ends_at_rest or step + LOOK_AHEAD[0] < clip.last_step
    return has_clip_left and not (is_dazed or character.free or state.is_stranded) and character.target is None


def _chase_clip(
    body: ParticleBody, state: CharacterState, gait: GaitState, step: int
) -> tuple[GaitState, float, float] | None:
    """The gait with its phase corrected, and the speed and heading that lead to the clip. None once it is there."""
    tuning, clip, velocity = body.settings.goal, body.clip.get_block(step), measure_clip_velocity(body, step)
    pose, clip_speed = clip.positions[step - clip.first], float(norm(velocity)[0])
    way = (MASS_SHARES @ pose - MASS_SHARES @ state.positions) * HORIZONTAL / body.size
    if clip_speed < tuning.moving_speed:
        speed, heading = _steer(way, gait, tuning)
        return (gait, speed, heading) if speed or gait.speed else None
    # It falls into step when it is near, or when it cannot run much faster than the clip anyway.
    is_outrun = clip_speed + tuning.catch_up_speed / 1.5 > SPEEDS[-1] and gait.speed > min(clip_speed, SPEEDS[-1]) - 0.1
    if norm(way)[0] < tuning.joining_distance or is_outrun:
        clip_phase = _match_phase(body, pose, pose - clip.positions[step - clip.first - 1], gait.speed)
        lag = (clip_phase - gait.phase + 0.5) % 1 - 0.5
        if abs(lag) < tuning.phase_tolerance:
            return None
        gait = gait._replace(phase=gait.phase + np.sign(lag) * tuning.phase_correction)
    wanted = velocity + way * min(0.7, tuning.catch_up_speed / norm(way)[0])
    return gait, float(norm(wanted)[0]), float(np.arctan2(wanted[1], wanted[0]))


def _match_phase(body: ParticleBody, positions: np.ndarray, velocities: np.ndarray, speed: float) -> float:
    axes = heading_to_axes(compute_heading(positions)) / body.size
    return body.gait_model.match_phase(positions @ axes, velocities @ axes / body.tempo, speed)


def _steer(way: np.ndarray, gait: GaitState, tuning: GoalSettings) -> tuple[float, float]:
    """The speed and the heading with which to go `way` (3,) and stop there."""
    distance, heading = float(np.hypot(*way[:2])), float(np.arctan2(way[1], way[0]))
    is_passing = distance < tuning.restart_distance and abs(wrap_angle(heading - gait.heading)) > 1
    if distance < (tuning.arrival_distance if gait.speed else tuning.restart_distance) or is_passing:
        return 0.0, gait.heading
    stoppable = (tuning.acceleration * (distance - tuning.arrival_distance)) ** 0.5
    is_in_stance = gait.style.width or gait.style.lead
    walking_speed = tuning.stance_speed if is_in_stance else tuning.walking_speed
    return min(max(gait.cruise_speed, walking_speed), stoppable), heading


def _advance_gait(
    body: ParticleBody, state: CharacterState, gait: GaitState, speed: float, heading: float
) -> GaitState:
    """The gait a step later, having changed toward `speed` and `heading` no faster than a person can."""
    tuning = body.settings.goal
    own_heading = float(compute_heading(state.positions)) - weigh_style(gait.speed) * gait.style.turn
    seconds, turn = body.tempo / NATIVE_FPS, float(wrap_angle(heading - gait.heading))
    if not gait.speed:
        return gait._replace(speed=tuning.slowest_speed, phase=_STARTING_PHASE, heading=own_heading) if speed else gait
    if not speed and gait.speed <= tuning.slowest_speed and body.gait_model.is_planted(gait).all():
        return gait._replace(speed=0.0)
    # To the prior, a goal that runs away from the body looks like a push. So the goal waits for a body that lags.
    velocity = (MASS_SHARES @ state.velocities - state.ground_velocity) * HORIZONTAL / (body.size * seconds)
    lag = norm(velocity - gait.speed * heading_to_axes(gait.heading)[:, 0])[0] / (
        tuning.longest_lag * max(gait.speed, 1)
    )
    eased_seconds = seconds * min(max(2 - 2 * lag, 0.25), 1)
    change = speed * max(np.cos(turn), 0) - gait.speed
    speed = gait.speed + min(max(change, -tuning.acceleration * seconds), tuning.acceleration * eased_seconds)
    sharpest = tuning.turning_speed * eased_seconds / max(gait.speed, 1)
    lead = float(wrap_angle(gait.heading + _clamp(turn / 4, sharpest) - own_heading))
    return gait._replace(
        speed=min(max(speed, tuning.slowest_speed), SPEEDS[-1]),
        phase=(gait.phase + body.tempo * body.gait_model.compute_stride_rate(gait.speed)) % 1,
        heading=own_heading + _clamp(lead, tuning.loosest_yaw),
    )


def _clamp(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
