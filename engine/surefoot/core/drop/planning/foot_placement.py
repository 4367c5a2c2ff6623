"""A foot is either on the ground and still, or clear of it. The prior says which."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from ..character.particle_body import SPHERES, ParticleBody
from ..character.particles import ANKLES, BALLS, FEET, HIPS, KNEES, UP
from ..state import CharacterState
from ..surroundings import INTRUSION, WALKABLE, Surroundings

SWING_CLEARANCE = 0.014
"""Metres, for an adult."""
CLEARANCE_SLOPE = 0.07
"""Metres more for each metre that the foot travels in a step."""
HANGS_WITHIN, HANGING_SPEED = 0.008, 0.03
"""Metres above its clearance, and metres a step."""
HANGS_AFTER = 6
"""Steps in the air. Sooner, it is only starting its swing."""
LANDS_WITHIN = 0.035
"""Metres. A foot that is higher cannot be down, whatever the prior expects."""
WIDEST_TWIST, FASTEST_PIVOT = 0.7, 0.12
"""Radians between a foot and the hips, and radians a step."""
SNATCH = 0.045
"""Metres a step squared."""
OVERREACH, TIPTOE = 0.012, 0.125
"""Metres past a straight leg's length that a planted ankle, and a planted ball, may be from the hip."""
HEEL_BEHIND, FOOT_LENGTH = 0.03, 0.125
"""Metres from the ankle back to where the heel bears weight, and on to the ball."""


def lift_caught_feet(
    figure: ParticleBody, ground: Surroundings, targets: np.ndarray, down: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A lower leg that an obstacle stops gives way, and is snatched up to clear it. The rest of the body goes on."""
    if (near := ground.obstacles) is None:
        return targets, down
    rows = SPHERES[near.spheres]
    depths = figure.radii[near.spheres] - ((rows @ targets - near.points) * near.normals).sum(1)
    targets, down = targets.copy(), down.copy()
    for side, (knee, ankle, ball) in enumerate(zip(KNEES, ANKLES, BALLS, strict=True)):
        stopped = np.where(rows[:, [ankle, ball]].any(1) & (near.normals[:, 2] > -WALKABLE), depths, 0)
        if stopped.max() > 0 and not (down[side::2].any() and stopped.max() < INTRUSION * figure.size):
            way = stopped.max() * near.normals[stopped.argmax()] + SNATCH * figure.size * UP
            targets[[ankle, ball]] += way
            targets[knee] += way * [0.3, 0.3, 0.6]
            down[side::2] = False
    return targets, down


class FootPlacement(NamedTuple):
    targets: np.ndarray  # (22, 3) with the feet placed
    down: np.ndarray  # (4,) heels, then balls
    floors: np.ndarray  # (4,) the least height of each of the `FEET`


def place_feet(
    figure: ParticleBody, state: CharacterState, ground: Surroundings, targets: np.ndarray, expected: np.ndarray
) -> FootPlacement:
    """`expected` (4,) are the heels and balls that the prior has down."""
    size, stands = figure.size, (ground.heights + figure.standing_heights).tolist()
    feet, were = targets[FEET].tolist(), (state.positions[FEET] + ground.moves).tolist()
    down, was_down, hips = expected.tolist(), state.down.tolist(), targets[HIPS].tolist()
    ahead = complex(hips[0][0] - hips[1][0], hips[0][1] - hips[1][1]) * -1j
    for ankle, ball in ((0, 2), (1, 3)):
        over_heel = float(figure.standing_heights[ankle]) - figure.heel_radius
        pitch, last_pitch = (
            min(max((at[ball][2] - stands[ball] - at[ankle][2] + stands[ankle]) / (FOOT_LENGTH * size), 0), 0.8)
            for at in (feet, were)
        )
        pitch *= not down[ball]
        stands[ankle] += figure.heel_behind * math.sin(pitch) + over_heel * (math.cos(pitch) - 1)
        heights = [feet[end][2] - stands[end] for end in (ankle, ball)]
        for end, height, give in zip((ankle, ball), heights, (OVERREACH, TIPTOE), strict=True):
            # A leg that has run out of length takes its heel along, and then its toes.
            overreached = was_down[end] and math.dist(hips[ankle], were[end]) > figure.leg_lengths[ankle] + give * size
            down[end] = down[end] and height < LANDS_WITHIN * size and not overreached
        lower = ankle if heights[0] < heights[1] else ball
        if state.aloft[ankle] >= HANGS_AFTER and _is_hovering(feet[lower], were[lower], min(heights), size):
            down[lower] = True
        if down[ankle] or down[ball]:
            roll = over_heel * (last_pitch - pitch) / (FOOT_LENGTH * size) * (not down[ball])
            were[ankle][:2] = (were[ankle][axis] + roll * (were[ball][axis] - were[ankle][axis]) for axis in (0, 1))
            # The end that was down stays where it is, and the other keeps its place on the foot.
            held = [end for end in (ball, ankle) if was_down[end] and down[end]]
            held = held or [end for end in (ball, ankle) if was_down[end]]
            slip = [were[held[0]][axis] - feet[held[0]][axis] for axis in (0, 1)] if held else [0, 0]
            for end in (ankle, ball):
                feet[end][:2] = were[end][:2] if end in held else (feet[end][0] + slip[0], feet[end][1] + slip[1])
                feet[end][2] = stands[end] if down[end] else max(feet[end][2], stands[end])
        else:
            clearance = SWING_CLEARANCE * size + CLEARANCE_SLOPE * math.dist(feet[ball][:2], were[ball][:2])
            for end in (ankle, ball):
                feet[end][2] += max(clearance - min(heights), 0)
                stands[end] += clearance
        _pivot_foot(feet[ankle], feet[ball], ahead * figure.toes_out[ankle], down[ball], size)
    targets = targets.copy()
    targets[FEET] = feet
    return FootPlacement(targets, np.array(down), np.array(stands))


def _is_hovering(now: list[float], before: list[float], height: float, size: float) -> bool:
    """A foot that has come to rest on its clearance would stay there, since the prior never sees it land."""
    slow = math.dist(now, before) < HANGING_SPEED * size and now[2] < before[2] + 1e-3
    return slow and height < (SWING_CLEARANCE + HANGS_WITHIN) * size


def _pivot_foot(ankle: list[float], ball: list[float], usual: complex, on_ball: bool, size: float) -> None:
    """Pivots a foot, on its ball or else its heel, when the body has turned too far from it."""
    along = complex(ball[0] - ankle[0], ball[1] - ankle[1])
    twist = cmath.phase(along * usual.conjugate())
    if abs(twist) > WIDEST_TWIST and abs(along) > 0.6 * FOOT_LENGTH * size:
        turn = -math.copysign(min(abs(twist) - WIDEST_TWIST, FASTEST_PIVOT), twist)
        move = along * (cmath.exp(1j * turn) - 1) * (-1 if on_ball else 1)
        end = ankle if on_ball else ball
        end[:2] = end[0] + move.real, end[1] + move.imag
