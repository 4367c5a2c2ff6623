"""Places a balancing body's feet. A foot is either planted and still, or clear of the ground, as the prior says.

The four `FEET` particles are handled as Python floats, which is faster than numpy for so few.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from ...scene.terrain import WALKABLE_NORMAL_Z
from ..character.particle_body import ParticleBody
from ..character.particles import ANKLES, BALLS, FEET, HIPS, KNEES, UP
from ..character.spheres import SPHERE_WEIGHTS
from ..state import CharacterState
from ..surroundings import Surroundings

FOOT_LENGTH = 0.125
"""Metres from an adult's ankle to the ball of the foot."""


class FootPlacement(NamedTuple):
    targets: np.ndarray  # (22, 3) with the feet placed
    down: np.ndarray  # (4,) heels, then balls
    floors: np.ndarray  # (4,) the least height of each of the `FEET`


def lift_caught_feet(
    body: ParticleBody, surroundings: Surroundings, targets: np.ndarray, down: np.ndarray, step: int
) -> tuple[np.ndarray, np.ndarray]:
    """A lower leg that an obstacle stops is held back and lifted to clear it, while the rest of the body goes on."""
    if (near := surroundings.obstacles) is None:
        return targets, down
    settings, rows = body.settings, SPHERE_WEIGHTS[near.spheres]
    depths = body.spheres.radii[near.spheres] - ((rows @ targets - near.points) * near.normals).sum(1)
    targets, down = targets.copy(), down.copy()
    for side, (knee, ankle, ball) in enumerate(zip(KNEES, ANKLES, BALLS, strict=True)):
        caught = np.where(rows[:, [ankle, ball]].any(1) & (near.normals[:, 2] > -WALKABLE_NORMAL_Z), depths, 0)
        is_only_brushing = down[side::2].any() and caught.max() < settings.contact.allowed_overlap * body.size
        if caught.max() > 0 and not is_only_brushing:
            row, ground = caught.argmax(), surroundings.heights.min()
            above = np.append(near.points[row, :2], ground + settings.feet.highest_hurdle * body.size)
            reach, frame = np.array([0.08 * body.size]), step * body.frames_per_step
            is_wall = (
                len(body.terrain.find_contacts(above[None], reach, frame=frame).spheres) > 0
            )  # no lift clears that
            move = caught.max() * near.normals[row] + (not is_wall) * settings.feet.trip_lift * body.size * UP
            targets[[ankle, ball]] += move
            targets[knee] += move * [0.3, 0.3, 0.6]
            down[side::2] &= is_wall
    return targets, down


def place_feet(
    body: ParticleBody, state: CharacterState, ground: Surroundings, targets: np.ndarray, expected: np.ndarray
) -> FootPlacement:
    """`expected` (4,) are the heels and balls that the prior has on the ground."""
    tuning, size, floors = body.settings.feet, body.size, (ground.heights + body.standing_heights).tolist()
    feet, before = targets[FEET].tolist(), (state.positions[FEET] + ground.velocities).tolist()
    down, was_down, hips = expected.tolist(), state.down.tolist(), targets[HIPS].tolist()
    ahead = complex(hips[0][0] - hips[1][0], hips[0][1] - hips[1][1]) * -1j
    for ankle, ball in ((0, 2), (1, 3)):
        # With its toes up, the foot rolls over the heel's sphere, and the ankle's height changes.
        over_heel = float(body.standing_heights[ankle]) - body.heel_radius
        pitch, last_pitch = (
            min(max((at[ball][2] - floors[ball] - at[ankle][2] + floors[ankle]) / (FOOT_LENGTH * size), 0), 0.8)
            for at in (feet, before)
        )
        pitch *= not down[ball]
        floors[ankle] += body.heel_behind * math.sin(pitch) + over_heel * (math.cos(pitch) - 1)

        heights = [feet[end][2] - floors[end] for end in (ankle, ball)]
        for end, height, give in zip(
            (ankle, ball), heights, (tuning.heel_overreach, tuning.ball_overreach), strict=True
        ):
            # When the leg is too short to stay planted, the heel lifts first, and then the ball.
            overreached = was_down[end] and math.dist(hips[ankle], before[end]) > body.leg_lengths[ankle] + give * size
            down[end] = down[end] and height < tuning.landing_height * size and not overreached
        lower = ankle if heights[0] < heights[1] else ball
        if state.swing_steps[ankle] >= tuning.hover_steps and _is_hovering(
            body, feet[lower], before[lower], min(heights)
        ):
            down[lower] = True

        if down[ankle] or down[ball]:
            roll = over_heel * (last_pitch - pitch) / (FOOT_LENGTH * size) * (not down[ball])
            before[ankle][:2] = (before[ankle][i] + roll * (before[ball][i] - before[ankle][i]) for i in (0, 1))
            # The end that was down stays where it is, and the other keeps its place relative to that.
            held = [end for end in (ball, ankle) if was_down[end] and down[end]]
            held = held or [end for end in (ball, ankle) if was_down[end]]
            slip = [before[held[0]][axis] - feet[held[0]][axis] for axis in (0, 1)] if held else [0, 0]
            for end in (ankle, ball):
                feet[end][:2] = before[end][:2] if end in held else (feet[end][0] + slip[0], feet[end][1] + slip[1])
                feet[end][2] = floors[end] if down[end] else max(feet[end][2], floors[end])
        else:
            travel = math.dist(feet[ball][:2], before[ball][:2])
            clearance = tuning.swing_clearance * size + tuning.clearance_slope * travel
            for end in (ankle, ball):
                feet[end][2] += max(clearance - min(heights), 0)
                floors[end] += clearance
        _pivot_foot(body, feet[ankle], feet[ball], ahead * body.foot_directions[ankle], down[ball])
    targets = targets.copy()
    targets[FEET] = feet
    return FootPlacement(targets, np.array(down), np.array(floors))


def _is_hovering(body: ParticleBody, now: list[float], before: list[float], height: float) -> bool:
    """A foot that has come to rest at its swing clearance would stay there, since the prior never sees it land."""
    tuning = body.settings.feet
    is_slow = math.dist(now, before) < tuning.hover_speed * body.size and now[2] < before[2] + 1e-3
    return is_slow and height < (tuning.swing_clearance + tuning.hover_height) * body.size


def _pivot_foot(body: ParticleBody, ankle: list[float], ball: list[float], usual: complex, on_ball: bool) -> None:
    """Turns a foot, in place, toward its `usual` direction when the hips have turned too far from it."""
    tuning, along = body.settings.feet, complex(ball[0] - ankle[0], ball[1] - ankle[1])
    twist = cmath.phase(along * usual.conjugate())
    if abs(twist) > tuning.widest_twist and abs(along) > 0.6 * FOOT_LENGTH * body.size:
        turn = -math.copysign(min(abs(twist) - tuning.widest_twist, tuning.fastest_pivot), twist)
        move = along * (cmath.exp(1j * turn) - 1) * (-1 if on_ball else 1)
        end = ankle if on_ball else ball
        end[:2] = end[0] + move.real, end[1] + move.imag
