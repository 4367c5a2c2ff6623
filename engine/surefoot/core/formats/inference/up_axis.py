"""Which way is up in a file that may not keep to its format: Z, Y, or -Y as in camera space.

The body's own axis can't tell, because people lie down and stand on their hands. What can is that only one direction
has a floor under it that holds the body up.
"""

import math
from dataclasses import replace

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import Y_UP_TO_Z_UP
from ...motion.skeleton import JOINT
from ...scene.body import Body
from ...scene.friction import build_friction_rays

_X_UP_TO_Z_UP = np.array([[0.0, 0.0, -1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]])
TO_Z_UP = {"X": _X_UP_TO_Z_UP, "Y": Y_UP_TO_Z_UP, "Z": np.eye(3)}
TO_Z_UP |= {"-X": _X_UP_TO_Z_UP.T, "-Y": Y_UP_TO_Z_UP.T, "-Z": Y_UP_TO_Z_UP @ Y_UP_TO_Z_UP}
_SEEN_IN_FILES = ("Z", "Y", "-Y")
_BENEFIT_OF_THE_DOUBT = 5.0
"""The usual axis's head start, in the log odds of `_plausibility`: turning a sound clip is the worse mistake."""
_FRAMES_JUDGED = 100
_BEARING_HEIGHT, _FOOT_HEIGHT = 0.07, 0.03
"""Metres above the lowest point within which a point may bear weight, and a foot is down."""
_FLAT_SOLE = math.cos(math.radians(14))
_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]


def infer_up_axis(motion: Motion, usual: str) -> str:
    sample = replace(motion, footage=None)[:: math.ceil(len(motion) / _FRAMES_JUDGED)]
    odds = {axis: _plausibility(sample.turned(TO_Z_UP[axis])) for axis in _SEEN_IN_FILES}
    odds[usual] += _BENEFIT_OF_THE_DOUBT
    return max(odds, key=odds.__getitem__)


def _plausibility(motion: Motion) -> float:
    """Log odds that Z is up. Lengths are capped, so that no single oddity decides."""
    body = Body(motion.skeleton)
    joints, rotations = motion.in_world()
    points = body.carry(joints, rotations)
    heights = body.heights(points)
    floor = heights.min(1)
    heights -= floor[:, None]

    # How far inside the outline of the bearing points the centre of mass is; negative outside it.
    reach = (points - body.centre_of_mass(points)[:, None])[..., :2] @ build_friction_rays(1.0, count=8)[:, :2].T
    margin = np.where(heights[..., None] < _BEARING_HEIGHT, reach, -np.inf).max(1).min(1)
    balance = 40 * np.clip(margin, 0, 0.1).mean() + 15 * np.clip(margin, -0.3, 0).mean()
    wandering_floor = 16 * min(floor.std(), 0.3)
    floor_off_zero = 46 * min(np.quantile(abs(floor), 0.25), 0.1)
    # Under a root, because even a moment's standing says much.
    flat_soles = 7 * np.sqrt((rotations[:, _ANKLES, 2, 1].max(1) > _FLAT_SOLE).mean())
    feet_down = 2.3 * (heights[:, body.foot_points].min((1, 2)) < _FOOT_HEIGHT).mean()
    return float(balance + flat_soles + feet_down - wandering_floor - floor_off_zero)
