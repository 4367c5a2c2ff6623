"""Tumbling: a body that falls down stairs or a slope tucks behind its arms, and rolls instead of sliding."""

import math

import numpy as np

from ...motion.rotations import matrix_to_quaternion, rotvec_to_matrix
from ..character.particle_body import ParticleBody
from ..character.particles import MASS_SHARES, UP, cross, norm, normalise
from ..rigid.body import RootHold
from ..rigid.joints import write_angles
from ..state import CharacterState

TUCKED = write_angles(
    spine1=(16, 0, 0), spine2=(10, 0, 0), spine3=(6, 0, 0), neck=(22, 0, 0), head=(12, 0, 0), collar=(0, -15, 8),
    left_shoulder=(-25, -68, -12), right_shoulder=(0, -55, -42), elbow=(15, -125, 0), left_hip=(-55, 0, 4),
    left_knee=(80, 0, 0), right_hip=(-30, 0, 4), right_knee=(55, 0, 0), ankle=(20, 0, 0),
)  # fmt: skip
_RING = np.array([[math.cos(turn), math.sin(turn), 0] for turn in np.arange(8) * np.pi / 4])
LEVEL = np.zeros(3)


def find_downhill(body: ParticleBody, state: CharacterState, step: int) -> np.ndarray:
    """(3,) level and down the slope under the body, as long as its gradient. It is `LEVEL` at a single edge."""
    tuning, centre = body.settings.fall, MASS_SHARES @ state.positions
    radius = tuning.slope_radius * body.size
    heights = body.terrain.find_heights_below(centre + radius * (_RING + UP), step * body.frames_per_step) / radius
    heights -= heights.sum() / len(heights)
    gradient = heights @ _RING / (len(_RING) / 2)
    is_slope = abs(heights - _RING @ gradient).max() < tuning.roughest_slope
    return -gradient if is_slope and norm(gradient)[0] > tuning.slopes[0] else LEVEL


def roll_downhill(
    body: ParticleBody, state: CharacterState, downhill: np.ndarray, share: float, side: float
) -> RootHold:
    """Turns the trunk across the slope, and rolls it about as fast as it goes down. `side` breaks a tie."""
    tuning, pelvis, way = body.settings.fall, state.world[0], normalise(downhill)
    across, spine = cross(UP, way), pelvis[:, 1]
    speed = max(MASS_SHARES @ state.velocities @ way, 0) * body.count_steps(1) / body.size
    sign = math.copysign(1, spine @ across + 0.3 * side)
    slowest, fastest = tuning.rolling_speeds
    share *= float(np.interp(norm(downhill)[0], tuning.slopes, (0, 1)))
    # The springs' damping makes a lead into a speed.
    lead = min(max(speed / tuning.rolling_radius, slowest), fastest) * body.settings.rigid.hold_damping_seconds
    turn = lead * normalise(sign * spine + 0.6 * across) + tuning.turning_across * cross(spine, sign * across)
    return RootHold(state.root, matrix_to_quaternion(rotvec_to_matrix(turn) @ pelvis), turning=share * tuning.rolling)
