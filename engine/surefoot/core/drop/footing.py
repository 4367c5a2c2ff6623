"""A foot is either on the ground and still, or clear of it. The prior says which."""

import math

import numpy as np

from .figure import Figure
from .ground import Ground
from .particles import FEET
from .state import State

SWING_CLEARANCE = 0.017
"""Metres, for an adult."""
LANDS_WITHIN = 0.035
"""Metres. A foot that is higher cannot be down, whatever the prior expects."""
HEEL_BEHIND, HEEL_RADIUS, FOOT_LENGTH = 0.03, 0.03, 0.125
"""Metres: the heel's sphere, which the ankle rolls over, and from there to the ball."""


def footed(
    figure: Figure, state: State, ground: Ground, targets: np.ndarray, expected: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The `targets` (22, 3) with the feet placed, and which heels and balls (4,) are down."""
    size, stands = figure.size, (ground.heights + figure.standing_heights).tolist()
    feet, were = targets[FEET].tolist(), (state.positions[FEET] + ground.moves).tolist()
    down, was_down = expected.tolist(), state.down.tolist()
    for ankle, ball in ((0, 2), (1, 3)):
        over_heel = figure.standing_heights[ankle] - HEEL_RADIUS * size
        pitch, last_pitch = (
            min(max((at[ball][2] - stands[ball] - at[ankle][2] + stands[ankle]) / (FOOT_LENGTH * size), 0), 0.8)
            for at in (feet, were)
        )
        pitch *= not down[ball]
        stands[ankle] += HEEL_BEHIND * size * math.sin(pitch) + over_heel * (math.cos(pitch) - 1)
        heights = [feet[end][2] - stands[end] for end in (ankle, ball)]
        for end, height in zip((ankle, ball), heights, strict=True):
            down[end] = down[end] and height < LANDS_WITHIN * size
        if not (down[ankle] or down[ball]):
            lift = max(SWING_CLEARANCE * size - min(heights), 0)
            feet[ankle][2] += lift
            feet[ball][2] += lift
            continue
        roll = over_heel * (last_pitch - pitch) / (FOOT_LENGTH * size)
        if not down[ball]:
            were[ankle][:2] = (were[ankle][axis] + roll * (were[ball][axis] - were[ankle][axis]) for axis in (0, 1))
        # The end that was down stays where it is, and the other keeps its place on the foot.
        held = [end for end in (ball, ankle) if was_down[end] and down[end]]
        held = held or [end for end in (ball, ankle) if was_down[end]]
        slip = [were[held[0]][axis] - feet[held[0]][axis] for axis in (0, 1)] if held else [0, 0]
        for end in (ankle, ball):
            feet[end][:2] = were[end][:2] if end in held else (feet[end][0] + slip[0], feet[end][1] + slip[1])
            feet[end][2] = stands[end] if down[end] else max(feet[end][2], stands[end])
    targets = targets.copy()
    targets[FEET] = feet
    return targets, np.array(down)
