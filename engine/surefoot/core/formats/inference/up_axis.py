"""Infer the up axis of a file that may break its format's convention.

No one sign settles it: people lie down, hang and swim, and a floor need not be at zero. So each of the six axes gets
log odds, a weighted sum of cues. `python -m tests.bench.inference CORPUS --fit` finds the weights.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import Y_UP_TO_Z_UP
from ...motion.skeleton import JOINT
from ...motion.transforms import normalise
from ...scene.body import Body
from .support import measure_support_margin

_X_UP_TO_Z_UP = np.array([[0.0, 0.0, -1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]])
TO_Z_UP = {
    **{"X": _X_UP_TO_Z_UP, "Y": Y_UP_TO_Z_UP, "Z": np.eye(3)},
    **{"-X": _X_UP_TO_Z_UP.T, "-Y": Y_UP_TO_Z_UP.T, "-Z": Y_UP_TO_Z_UP @ Y_UP_TO_Z_UP},
}
"""For each up axis, the rotation (3, 3) into a Z-up world."""
_COMMON_AXES = ("Z", "Y", "-Y")
_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]


class UpCues(NamedTuple):
    """What speaks for or against one axis being up, or the weight of each. Lengths scale with the body."""

    inside_support: float
    """How far the centre of mass is inside the polygon of the lowest points."""
    flat_sole: float
    upright: float
    upside_down: float
    hips_tilted: float
    floor_drift: float
    """How much the height of the lowest point varies."""
    height_drift: float
    tumbling: float
    """How much the up direction wanders, seen from the pelvis. Turning on the spot leaves it alone."""
    on_zero: float
    under_zero: float
    far_from_zero: float
    lies_raised: float
    """The body lies steadily at the height of a bed or a table."""


_FITTED_WEIGHTS = UpCues(
    inside_support=0.6,
    flat_sole=2.4,
    upright=1.9,
    upside_down=-5.3,
    hips_tilted=-8.7,
    floor_drift=-1.0,
    height_drift=-0.8,
    tumbling=-1.4,
    on_zero=4.1,
    under_zero=-2.6,
    far_from_zero=-2.6,
    lies_raised=1.9,
)


@dataclass(frozen=True)
class UpAxisSettings:
    weights: UpCues = _FITTED_WEIGHTS
    convention_bonus: float = 4.0
    """Log odds for the format's own axis, because turning a correct clip is the worse mistake."""
    rare_axis_penalty: float = 2.0
    """Log odds against X, -X and -Z, which no tool uses on purpose."""
    sample_frames: int = 60
    support_height: float = 0.07
    """Metres above the lowest point within which a point may bear weight."""
    flat_sole_degrees: float = 14.0
    furniture_heights: tuple[float, float] = (0.15, 1.6)
    """Metres."""


def infer_up_axis(motion: Motion, convention: str, settings: UpAxisSettings = UpAxisSettings()) -> str:
    """Return the likeliest up axis of a motion in metres. `convention` is the axis that its format should have."""
    scores = {
        axis: np.dot(cues, settings.weights) - settings.rare_axis_penalty * (axis not in _COMMON_AXES)
        for axis, cues in measure_up_cues(motion, settings).items()
    }
    scores[convention] += settings.convention_bonus
    return max(scores, key=scores.__getitem__)


def measure_up_cues(motion: Motion, settings: UpAxisSettings = UpAxisSettings()) -> dict[str, UpCues]:
    """The cues for each axis, from a sample of the frames that were captured."""
    seen = np.arange(len(motion)) if motion.missing is None or motion.missing.all() else np.flatnonzero(~motion.missing)
    frames = seen[:: -(-len(seen) // settings.sample_frames)]
    body = Body(motion.skeleton)
    joints, rotations = Motion(motion.rotations[frames], motion.root[frames], motion.fps, motion.skeleton).in_world()
    points = body.carry(joints, rotations)
    return {
        axis: _measure_z_up_cues(body, points @ turn.T, joints @ turn[2], turn[2] @ rotations, settings)
        for axis, turn in TO_Z_UP.items()
    }


def _measure_z_up_cues(
    body: Body, points: np.ndarray, joint_heights: np.ndarray, local_ups: np.ndarray, settings: UpAxisSettings
) -> UpCues:
    """`local_ups` (T, 22, 3) is the up direction in each joint's frame. Each cue saturates, so that none decides."""
    size = body.skeleton.size
    floor = body.heights(points).min(1)
    margin = measure_support_margin(body, points, settings.support_height * size) / size
    trunk = normalise(local_ups[:, JOINT["pelvis"]] + local_ups[:, JOINT["spine3"]])[:, 1]
    has_flat_sole = local_ups[:, _ANKLES, 1].max(1) > np.cos(np.radians(settings.flat_sole_degrees))
    tumbling, height_drift = np.linalg.norm(local_ups[:, 0].std(0)), joint_heights[:, 0].std() / size
    level = np.quantile(floor, 0.25)
    is_raised = settings.furniture_heights[0] < level < settings.furniture_heights[1]
    return UpCues(
        inside_support=np.clip(margin / 0.1, 0, 1).mean(),
        flat_sole=np.sqrt(has_flat_sole.mean()),  # even a moment's standing is strong evidence
        upright=np.clip(trunk, 0, 1).mean(),
        upside_down=np.clip(-trunk, 0, 1).mean(),
        hips_tilted=abs(local_ups[:, 0, 0]).mean(),
        floor_drift=np.log1p(floor.std() / size / 0.05),
        height_drift=np.log1p(height_drift / 0.3),
        tumbling=np.log1p(tumbling / 0.1),
        on_zero=np.exp(-np.quantile(abs(floor), 0.25) / 0.06),
        under_zero=np.clip(-level / 0.15, 0, 1),
        far_from_zero=np.clip(abs(level) - 1, 0, 1),
        lies_raised=is_raised * (abs(trunk) < 0.5).mean() / (1 + (height_drift / 0.08) ** 2 + (tumbling / 0.25) ** 2),
    )
