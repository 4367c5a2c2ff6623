"""Infer the up axis of a file that may break its format's convention: Z, Y, or -Y as in camera space.

The direction of the spine does not settle it, because people lie down and stand on their hands. So each axis is scored
by how well a floor under the body, across that axis, would support it.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import Y_UP_TO_Z_UP
from ...motion.skeleton import JOINT
from ...scene.body import Body
from ...scene.friction import build_friction_rays

_X_UP_TO_Z_UP = np.array([[0.0, 0.0, -1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]])
TO_Z_UP = {
    **{"X": _X_UP_TO_Z_UP, "Y": Y_UP_TO_Z_UP, "Z": np.eye(3)},
    **{"-X": _X_UP_TO_Z_UP.T, "-Y": Y_UP_TO_Z_UP.T, "-Z": Y_UP_TO_Z_UP @ Y_UP_TO_Z_UP},
}
"""For each up axis, the rotation (3, 3) into a Z-up world."""
_CANDIDATE_AXES = ("Z", "Y", "-Y")
"""The axes that occur in real files. The user can name the others."""
_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]


@dataclass(frozen=True)
class UpAxisSettings:
    """Scores are log odds. Each length is capped, so that no single oddity decides."""

    convention_bonus: float = 5.0
    """Added to the score of the format's own axis, because turning a correct clip is the worse mistake."""
    sample_frames: int = 100
    support_height: float = 0.07
    """Metres above the lowest point within which a point may bear weight."""
    inside_support_weight: float = 40.0
    inside_support_cap: float = 0.1
    """Reward per metre that the centre of mass is inside the support polygon, and the cap in metres."""
    outside_support_weight: float = 15.0
    outside_support_cap: float = 0.3
    """Penalty per metre that it is outside, and the cap."""
    floor_drift_weight: float = 16.0
    floor_drift_cap: float = 0.3
    """Penalty per metre of standard deviation in the lowest point's height, and the cap."""
    floor_offset_weight: float = 46.0
    floor_offset_cap: float = 0.1
    floor_offset_quantile: float = 0.25
    """Penalty per metre between the lowest point and zero, the cap, and the quantile over the frames."""
    flat_sole_weight: float = 7.0
    flat_sole_degrees: float = 14.0
    """Reward for a sole that is within this angle of level."""
    foot_down_weight: float = 2.3
    foot_down_height: float = 0.03
    """Reward for a foot that is within this many metres of the lowest point."""


def infer_up_axis(motion: Motion, convention: str, settings: UpAxisSettings = UpAxisSettings()) -> str:
    """Return the likeliest up axis of a motion in metres. `convention` is the axis that its format should have."""
    sample = replace(motion, footage=None)[:: math.ceil(len(motion) / settings.sample_frames)]
    scores = {axis: _score_z_up(sample.turned(TO_Z_UP[axis]), settings) for axis in _CANDIDATE_AXES}
    scores[convention] += settings.convention_bonus
    return max(scores, key=scores.__getitem__)


def _score_z_up(motion: Motion, settings: UpAxisSettings) -> float:
    body = Body(motion.skeleton)
    joints, rotations = motion.in_world()
    points = body.carry(joints, rotations)
    heights = body.heights(points)
    floor = heights.min(1)
    heights -= floor[:, None]
    # The margin is the least extent of the supporting points from the centre of mass, over eight directions.
    # It is negative when the centre of mass is outside their polygon.
    directions = build_friction_rays(1.0, count=8)[:, :2]
    extents = (points - body.centre_of_mass(points)[:, None])[..., :2] @ directions.T
    margin = np.where(heights[..., None] < settings.support_height, extents, -np.inf).max(1).min(1)
    floor_offset = np.quantile(abs(floor), settings.floor_offset_quantile)
    has_flat_sole = rotations[:, _ANKLES, 2, 1].max(1) > math.cos(math.radians(settings.flat_sole_degrees))
    has_foot_down = heights[:, body.foot_points].min((1, 2)) < settings.foot_down_height
    return float(
        settings.inside_support_weight * np.clip(margin, 0, settings.inside_support_cap).mean()
        - settings.outside_support_weight * np.clip(-margin, 0, settings.outside_support_cap).mean()
        + settings.flat_sole_weight * np.sqrt(has_flat_sole.mean())  # even a moment's standing is strong evidence
        + settings.foot_down_weight * has_foot_down.mean()
        - settings.floor_drift_weight * min(floor.std(), settings.floor_drift_cap)
        - settings.floor_offset_weight * min(floor_offset, settings.floor_offset_cap)
    )
