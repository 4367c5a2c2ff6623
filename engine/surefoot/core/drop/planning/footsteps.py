"""The footsteps that take a character back to its clip's path. Places on the floor are complex numbers, x + iy."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from ...motion.rotations import transpose
from ..character.particle_body import ParticleBody
from ..character.particles import ANKLES, BALLS, MASS_SHARES, STEP_RATE, is_planted
from ..state import CharacterState
from ..stepped_motion import STILL_BODY, SteppedMotion

HOMING_SPEED, HURRIED_SPEED = 0.3, 0.55
"""m/s at which an adult makes up the last of the way, and a long way."""
TURNING_SPEED = 1.1
"""rad/s."""
LONGEST_SECONDS = 40.0
SWING_SECONDS, PAUSE_SECONDS = 0.36, 0.1
"""Of a step that the clip does not have."""
STEP_HEIGHT, NARROWEST_STANCE, LONGEST_STRIDE = 0.04, 0.13, 0.42
"""Metres."""
UNTIDY, IN_PLACE = 0.045, 0.012
"""Metres out of place at which a standing foot takes a step, on the way and at the mark."""
FOOT_TURN_LEVER = 0.15
"""Metres that a radian of a foot's yaw counts as."""


class FootstepPlan(NamedTuple):
    """Departures from the clip, at each step from now."""

    yaws: np.ndarray  # (T,) of the body
    offsets: np.ndarray  # (T, 2) of the balls of the feet
    foot_yaws: np.ndarray  # (T, 2)
    lifts: np.ndarray  # (T, 2)
    pressure: np.ndarray  # (T,) of the centre of pressure


def _points_to_complex(points: np.ndarray) -> np.ndarray:
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def estimate_return_steps(figure: ParticleBody, distance: float, yaw: float) -> int:
    """More than the way can take."""
    seconds = 4 + distance / figure.size / HOMING_SPEED + 4 * abs(yaw) / TURNING_SPEED
    return int(figure.steps(min(seconds, LONGEST_SECONDS)))


def plan_footsteps(
    figure: ParticleBody, state: CharacterState, usual: SteppedMotion, yaw: float, waits: tuple[int, int]
) -> FootstepPlan:
    """`usual` is the clip from the step before this one. A walker and a stander set out after `waits` steps."""
    size, planted, now_planted = figure.size, usual.planted[1:], is_planted(state.down)
    centres, balls, count = (
        _points_to_complex(MASS_SHARES @ usual.positions[1:]),
        _points_to_complex(usual.positions[1:, BALLS]),
        len(planted),
    )
    turns = state.world[ANKLES] @ transpose(usual.world[1, ANKLES])
    foot_yaws = np.tile(np.arctan2(turns[:, 1, 0] - turns[:, 0, 1], turns[:, 0, 0] + turns[:, 1, 1]), (count, 1))
    foot_yaws = yaw + (foot_yaws - yaw + np.pi) % (2 * np.pi) - np.pi
    offsets = np.tile(_points_to_complex(state.positions[BALLS]) - balls[0], (count, 1))
    weights = now_planted + 1e-3
    start = (offsets[0] - (cmath.exp(1j * yaw) - 1) * (balls[0] - centres[0])) @ weights / weights.sum()
    path, yaws = _plan_path(figure, complex(start), yaw, np.diff(centres, append=centres[-1]), waits)
    places = path[:, None] + (np.exp(1j * yaws) - 1)[:, None] * (balls - centres[:, None])

    lifts, loads, own = np.zeros((count, 2)), planted + 1e-3, np.zeros(count, complex)
    swing, pause = max(round(figure.steps(SWING_SECONDS)), 2), round(figure.steps(PAUSE_SECONDS))
    standing = np.convolve(~planted.all(1), np.ones(swing + pause))[swing + pause - 1 :] == 0
    busy, done = [0, 0], 0

    def move(side: int, first: int, last: int, place: complex, foot_yaw: float) -> None:
        shares = np.minimum(np.arange(count - first) / max(last - first, 1), 1)
        for values, end in ((offsets, place), (foot_yaws, foot_yaw)):
            values[first:, side] += (end - values[first, side]) * shares**2 * (3 - 2 * shares)

    for step in range(count - 1):
        for side in range(2):
            if step >= busy[side] and not planted[step, side]:
                lands = step + int(np.append(planted[step:, side], True).argmax())
                later, busy[side] = min(lands + swing // 2, count - 1), lands
                if lands - step > 3 and abs(offsets[step, side]) + abs(foot_yaws[step, side]) + abs(path[later]):
                    move(side, step, lands - 1, places[later, side], yaws[later])
                    done = lands
        if step < max(busy) or not standing[step] or step + swing + pause >= count:
            continue
        later = min(step + swing + 2 * pause, count - 1)
        ways = places[later] - offsets[step]
        needs = abs(ways) + FOOT_TURN_LEVER * size * abs(yaws[later] - foot_yaws[step])
        needs += size * (~now_planted & (step == 0))
        if needs.max() < size * (UNTIDY if path[later] else IN_PLACE):
            continue
        # Neither foot may land on the other, or a long way from it.
        feet, outward = balls[step] + offsets[step], cmath.exp(1j * (usual.headings[step] + yaws[later])) * 1j
        outward, apart = outward * np.array([1, -1]), feet + ways - feet[::-1]
        usual_apart = (balls[step] - balls[step, ::-1]) * cmath.exp(1j * yaws[later])
        narrowest = np.minimum(NARROWEST_STANCE * size, (usual_apart / outward).real)
        apart += outward * np.maximum(narrowest - (apart / outward).real, 0)
        apart = usual_apart + (apart - usual_apart) / np.maximum(abs(apart - usual_apart) / (LONGEST_STRIDE * size), 1)
        allowed = feet[::-1] + apart - feet
        side = int((needs - 2 * abs(allowed - ways) + 0.1 * (ways / outward).real).argmax())
        move(side, step + 1, step + swing - 1, offsets[step, side] + allowed[side], yaws[later])
        lifts[step : step + swing, side] = STEP_HEIGHT * size * np.sin(np.pi * np.arange(swing) / swing) ** 0.8
        loads[step : step + swing, side] = 0
        own[step : step + swing] = 0.6 * (feet[1 - side] - feet[side]) / 2
        busy, done = [step + swing + pause] * 2, step + swing

    count = min(count - 1, max(done, int((path != 0).sum())) + int(figure.steps(1.3)))
    pressure = (loads * offsets).sum(1) / loads.sum(1) + own
    # Less than a step's worth may be left: that much slides, slowly.
    left = np.minimum((count - 1 - np.arange(count)) / figure.steps(1.2), 1)
    body_yaws = np.convolve(np.pad(foot_yaws.mean(1), swing // 2, mode="edge"), np.ones(swing // 2 * 2 + 1), "valid")
    return FootstepPlan(
        body_yaws[:count] / (swing // 2 * 2 + 1) * left, offsets[:count] * left[:, None],
        foot_yaws[:count] * left[:, None], lifts[:count], pressure[:count] * left,
    )  # fmt: skip


def _plan_path(
    figure: ParticleBody, offset: complex, yaw: float, travel: np.ndarray, waits: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The whole body's offset and yaw at each step. While it is turned, the clip's own `travel` takes it astray."""
    per_step, size, path, yaws, speed = figure.tempo / STEP_RATE, figure.size, [], [], 0.0
    for step, stride in enumerate(travel.tolist()):
        path.append(offset)
        yaws.append(yaw)
        offset += (cmath.exp(1j * yaw) - 1) * stride
        yaw -= math.copysign(min(TURNING_SPEED * per_step, abs(yaw)), yaw)
        if speed or step >= waits[abs(stride) < STILL_BODY * size] or abs(offset) > 1.5 * size:
            wanted = min(max(abs(offset) / size / 2, HOMING_SPEED), HURRIED_SPEED) * size * per_step
            wanted = max(wanted, abs(offset) / max(len(travel) - step - figure.steps(2.5), figure.steps(1)))
            speed += 2 * per_step * (wanted - speed)
            offset *= max(1 - speed / max(abs(offset), 1e-12), 0)
    return np.array(path), np.array(yaws)
