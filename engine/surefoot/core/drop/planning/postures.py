"""What holds the clip up at a step, which decides whether the motion prior can take over from it."""

from enum import Enum, auto

import numpy as np

from ...motion.skeleton import JOINT
from ..character.particle_body import ParticleBody
from ..character.particles import FEET, HORIZONTAL, MASS_SHARES, UP, norm


class Posture(Enum):
    LEVEL = auto()  # on its feet, or in a jump, on level ground
    UNEVEN = auto()  # on its feet, on steps
    FLOATING = auto()  # on something that is not in the scene
    SEATED = auto()  # or leaning
    LOW = auto()  # lying, kneeling or crawling
    INVERTED = auto()


def is_clip_off_feet(body: ParticleBody, step: int) -> bool:
    return find_posture(body, step) in (Posture.SEATED, Posture.LOW, Posture.INVERTED)


def find_posture(body: ParticleBody, step: int) -> Posture:
    tuning, size, clip = body.settings.follow, body.size, body.clip.get_block(step)
    now = step - clip.first
    positions, ground, frame = clip.positions[now], clip.ground_heights[now], step * body.frames_per_step
    heights = (positions[:, 2] - min(ground, positions[:, 2].min())) / size
    is_low = MASS_SHARES @ heights < tuning.lowest_centre
    if is_low or heights[JOINT["neck"]] - heights[0] < tuning.least_trunk_rise:
        return Posture.LOW if is_low or heights[FEET].min() < tuning.free_clearance else Posture.INVERTED
    centres = MASS_SHARES @ clip.positions[now - 1 : now + 6]
    if norm(np.diff(centres, axis=0)).max() < tuning.resting_speed * size and not clip.belt[now].any():
        shares = np.linspace(0, 1, 5)[:, None, None]
        base = shares * positions[FEET[[0, 2]]] + (1 - shares) * positions[FEET[[1, 3]]]
        if norm((base - centres[1]) * HORIZONTAL).min() > tuning.farthest_lean * size:
            return Posture.SEATED
    unevenness = np.ptp(clip.ground_heights[now - 1 : now + 19])
    if body.terrain.colliders or ground > body.floor_height + tuning.least_step * size:
        below = body.terrain.find_heights_below(positions[[0, *FEET]] + 0.05 * size * UP, frame)
        if positions[0, 2] - below[0] < tuning.highest_seated * size:
            return Posture.SEATED
        if len(underfoot := below[1:][clip.down[now]]):
            if ground - underfoot.max() > tuning.least_step * size:
                return Posture.FLOATING
            unevenness = max(unevenness, np.ptp(underfoot))
    return Posture.UNEVEN if unevenness > tuning.least_step * size else Posture.LEVEL
