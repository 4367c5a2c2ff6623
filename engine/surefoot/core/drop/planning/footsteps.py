"""The footsteps that take a character back to its clip's path. Places on the floor are complex numbers, x + iy."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from ...motion.resampling import NATIVE_FPS
from ...motion.rotations import transpose
from ..character.particle_body import ParticleBody
from ..character.particles import ANKLES, BALLS, MASS_SHARES, is_planted, wrap_angle
from ..state import CharacterState
from ..stepped_motion import STILL_BODY_SPEED, SteppedMotion


class FootstepPlan(NamedTuple):
    """Differences from the clip, at each step from now."""

    yaws: np.ndarray  # (T,) of the body
    offsets: np.ndarray  # (T, 2) of the balls of the feet
    foot_yaws: np.ndarray  # (T, 2)
    lifts: np.ndarray  # (T, 2) metres
    pressure: np.ndarray  # (T,) of the centre of pressure


def estimate_return_steps(body: ParticleBody, distance: float, yaw: float) -> int:
    """An upper bound on the steps needed to make up `distance` metres and `yaw` radians."""
    tuning = body.settings.returning
    seconds = 4 + distance / body.size / tuning.near_speed + 4 * abs(yaw) / tuning.turning_speed
    return int(body.count_steps(min(seconds, tuning.longest_seconds)))


def plan_footsteps(
    body: ParticleBody, state: CharacterState, clip: SteppedMotion, yaw: float, waits: tuple[int, int], is_hurried: bool
) -> FootstepPlan:
    """Redirects the clip's own footsteps, and adds new ones where the clip stands.

    `clip` starts one step before `state`, which is turned from it by `yaw`. `waits` are the steps before the character
    sets out, if the clip moves and if it stands. One that `is_hurried` must arrive by the end of `clip`.
    """
    tuning, size, planted, planted_now = body.settings.returning, body.size, clip.planted[1:], is_planted(state.down)
    count = len(planted)
    centres, balls = _points_to_complex(MASS_SHARES @ clip.positions[1:]), _points_to_complex(clip.positions[1:, BALLS])
    turns = state.world[ANKLES] @ transpose(clip.world[1, ANKLES])
    foot_yaws = np.tile(np.arctan2(turns[:, 1, 0] - turns[:, 0, 1], turns[:, 0, 0] + turns[:, 1, 1]), (count, 1))
    foot_yaws = yaw + wrap_angle(foot_yaws - yaw)
    offsets = np.tile(_points_to_complex(state.positions[BALLS]) - balls[0], (count, 1))
    weights = planted_now + 1e-3
    start = (offsets[0] - (cmath.exp(1j * yaw) - 1) * (balls[0] - centres[0])) @ weights / weights.sum()
    path, yaws = _plan_path(body, complex(start), yaw, np.diff(centres, append=centres[-1]), waits, is_hurried)
    wanted_offsets = path[:, None] + (np.exp(1j * yaws) - 1)[:, None] * (balls - centres[:, None])

    lifts, loads, weight_shifts = np.zeros((count, 2)), planted + 1e-3, np.zeros(count, complex)
    swing, pause = max(round(body.count_steps(tuning.swing_seconds)), 2), round(body.count_steps(tuning.pause_seconds))
    if is_hurried:
        swing, pause = max(round(0.7 * swing), 2), 1
    is_standing = np.convolve(~planted.all(1), np.ones(swing + pause))[swing + pause - 1 :] == 0
    busy_until, last_landing = [0, 0], 0

    def move_foot(side: int, first: int, last: int, offset: complex, foot_yaw: float) -> None:
        shares = np.minimum(np.arange(count - first) / max(last - first, 1), 1)
        for values, end in ((offsets, offset), (foot_yaws, foot_yaw)):
            values[first:, side] += (end - values[first, side]) * shares**2 * (3 - 2 * shares)

    for step in range(count - 1):
        for side in range(2):  # a foot that the clip lifts lands on the planned path
            if step >= busy_until[side] and not planted[step, side]:
                lands = step + int(np.append(planted[step:, side], True).argmax())
                later, busy_until[side] = min(lands + swing // 2, count - 1), lands
                if lands - step > 3 and abs(offsets[step, side]) + abs(foot_yaws[step, side]) + abs(path[later]):
                    move_foot(side, step, lands - 1, wanted_offsets[later, side], yaws[later])
                    last_landing = lands
        if step < max(busy_until) or not is_standing[step] or step + swing + pause >= count:
            continue

        # Where the clip stands, the foot that is further out of place takes a step.
        later = min(step + swing + 2 * pause, count - 1)
        moves = wanted_offsets[later] - offsets[step]
        errors = abs(moves) + tuning.foot_yaw_lever * size * abs(yaws[later] - foot_yaws[step])
        errors += size * (~planted_now & (step == 0))
        if errors.max() < size * (tuning.tolerance_on_the_way if path[later] else tuning.tolerance_at_the_end):
            continue
        feet = balls[step] + offsets[step]
        outward = cmath.exp(1j * (clip.headings[step] + yaws[later])) * 1j * np.array([1, -1])
        clip_stance = (balls[step] - balls[step, ::-1]) * cmath.exp(1j * yaws[later])
        allowed = _limit_moves(body, feet, moves, clip_stance, outward)
        side = int((errors - 2 * abs(allowed - moves) + 0.1 * (moves / outward).real).argmax())
        move_foot(side, step + 1, step + swing - 1, offsets[step, side] + allowed[side], yaws[later])
        lifts[step : step + swing, side] = tuning.step_height * size * np.sin(np.pi * np.arange(swing) / swing) ** 0.8
        loads[step : step + swing, side] = 0
        weight_shifts[step : step + swing] = 0.6 * (feet[1 - side] - feet[side]) / 2
        busy_until, last_landing = [step + swing + pause] * 2, step + swing

    count = min(count - 1, max(last_landing, int((path != 0).sum())) + int(body.count_steps(1.3)))
    pressure = (loads * offsets).sum(1) / loads.sum(1) + weight_shifts
    # An error too small for a footstep may remain. It fades out, so the foot slides that far, slowly.
    fade = np.minimum((count - 1 - np.arange(count)) / body.count_steps(0.3 if is_hurried else 1.2), 1)
    window = swing // 2 * 2 + 1
    body_yaws = np.convolve(np.pad(foot_yaws.mean(1), swing // 2, mode="edge"), np.ones(window), "valid") / window
    return FootstepPlan(
        yaws=body_yaws[:count] * fade,
        offsets=offsets[:count] * fade[:, None],
        foot_yaws=foot_yaws[:count] * fade[:, None],
        lifts=lifts[:count],
        pressure=pressure[:count] * fade,
    )


def _limit_moves(
    body: ParticleBody, feet: np.ndarray, moves: np.ndarray, clip_stance: np.ndarray, outward: np.ndarray
) -> np.ndarray:
    """(2,) each foot's move, changed so that it lands neither on the other foot nor more than a stride from it."""
    tuning, stance = body.settings.returning, feet + moves - feet[::-1]
    narrowest = np.minimum(tuning.narrowest_stance * body.size, (clip_stance / outward).real)
    stance += outward * np.maximum(narrowest - (stance / outward).real, 0)
    stride = stance - clip_stance
    stance = clip_stance + stride / np.maximum(abs(stride) / (tuning.longest_stride * body.size), 1)
    return np.asarray(feet[::-1] + stance - feet)


def _plan_path(
    body: ParticleBody, offset: complex, yaw: float, travel: np.ndarray, waits: tuple[int, int], is_hurried: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The whole body's offset and yaw at each step. While it is turned, the clip's own `travel` adds to the offset."""
    tuning, seconds, size = body.settings.returning, body.tempo / NATIVE_FPS, body.size
    path, yaws, speed = [], [], 0.0
    spare, soonest, response = (0.6, 0.15, 8) if is_hurried else (2.5, 1, 2)
    for step, stride in enumerate(travel.tolist()):
        path.append(offset)
        yaws.append(yaw)
        offset += (cmath.exp(1j * yaw) - 1) * stride
        yaw -= math.copysign(min(tuning.turning_speed * seconds, abs(yaw)), yaw)
        if speed or step >= waits[abs(stride) < STILL_BODY_SPEED * size] or abs(offset) > 1.5 * size:
            wanted = min(max(abs(offset) / size / 2, tuning.near_speed), tuning.far_speed) * size * seconds
            steps_left = max(len(travel) - step - body.count_steps(spare), body.count_steps(soonest))
            speed += response * seconds * (max(wanted, abs(offset) / steps_left) - speed)
            offset *= max(1 - speed / max(abs(offset), 1e-12), 0)
    return np.array(path), np.array(yaws)


def _points_to_complex(points: np.ndarray) -> np.ndarray:
    return np.asarray(points[..., 0] + 1j * points[..., 1])
