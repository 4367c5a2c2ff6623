"""What holds the clip up at a step, which decides whether the motion prior can take over from it."""

from enum import Enum, auto

import numpy as np

from ...motion.skeleton import JOINT, JOINT_COUNT
from ..character.particle_body import ParticleBody
from ..character.particles import FEET, MASS_SHARES, UP, norm

_PROBES = np.array([0, *FEET])
_BASE = np.linspace(np.eye(JOINT_COUNT)[FEET[::2]], np.eye(JOINT_COUNT)[FEET[1::2]], 5).reshape(-1, JOINT_COUNT)
"""(10, 22) to places on the lines between the heels, and between the balls."""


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
    is_resting = norm(centres[1:] - centres[:-1]).max() < tuning.resting_speed * size and not any(
        clip.belt[now].tolist()
    )
    if is_resting and norm((_BASE.dot(positions) - centres[1])[:, :2]).min() > tuning.farthest_lean * size:
        return Posture.SEATED
    grounds = clip.ground_heights[now - 1 : now + 19].tolist()
    unevenness = max(grounds) - min(grounds)
    if body.terrain.colliders or ground > body.floor_height + tuning.least_step * size:
        below = body.terrain.find_heights_below(positions[_PROBES] + 0.05 * size * UP, frame)
        if positions[0, 2] - below[0] < tuning.highest_seated * size:
            return Posture.SEATED
        if underfoot := below[1:][clip.down[now]].tolist():
            if ground - max(underfoot) > tuning.least_step * size:
                return Posture.FLOATING
            unevenness = max(unevenness, max(underfoot) - min(underfoot))
    return Posture.UNEVEN if unevenness > tuning.least_step * size else Posture.LEVEL
