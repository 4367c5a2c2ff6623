"""The unit of a path, told from the legs that walk it: poses have none."""

import numpy as np

from ...motion.motion import Motion
from ...motion.skeleton import JOINT
from .smoothing import smoothed

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
"""Metres."""
_FASTEST = 14.0
"""m/s that the pelvis keeps up for a tenth of a clip. Nobody runs so fast."""
_OUTRUNNING = 12.0
"""How many times faster than the feet swing. A skater is slower than `_FASTEST`, and a sprinter swings."""
_FARTHEST_UP = 20.0
"""Metres that the pelvis may be above the origin."""
_USUAL_RATIO = 0.8
_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]


def size_unit(motion: Motion) -> str:
    """The unit in which the skeleton is a person's, if it is far too large in metres."""
    return next((name for name in ("cm", "mm") if 0.4 < motion.skeleton.size * UNITS[name] < 1.5), "m")


def path_unit(motion: Motion, up: np.ndarray) -> str:
    """Metres, unless no person could follow the path in metres. `up` (3,) is the likeliest direction."""
    if len(motion) < 3:
        return "m"
    feet = motion.in_world()[0][:, _ANKLES] - motion.root[:, None]
    travel, swing = (
        np.quantile(np.linalg.norm(np.diff(smoothed(places, motion.fps / 10), axis=0), axis=-1), 0.9) * motion.fps
        for places in (motion.root, feet)
    )
    if travel < _OUTRUNNING * swing:
        return "m"
    height = abs(np.median(motion.root @ up))
    if height > _FARTHEST_UP:
        return "cm" if height < 200 else "mm"
    if travel < _FASTEST:
        return "m"
    return "cm" if travel < _USUAL_RATIO * swing * np.sqrt(100 * 1000) else "mm"
