"""Which way is up in a file that ought to be Z up, but may be Y up or Y down."""

import numpy as np

from ..motion.body import Body
from ..motion.motion import Motion
from ..motion.rotations import Y_UP_TO_Z_UP
from ..motion.skeleton import JOINT

_TO_Z_UP = {"Y": Y_UP_TO_Z_UP, "-Y": Y_UP_TO_Z_UP.T}
_FRAMES_JUDGED = 200
_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]


def stand_upright(motion: Motion) -> tuple[Motion, str | None]:
    """The motion with Z up, and the axis that was up before, if it was another."""
    sample = motion[:: -(-len(motion) // _FRAMES_JUDGED)]
    doubts = {axis: _doubt(sample.turned(turn)) for axis, turn in _TO_Z_UP.items()}
    axis = min(doubts, key=doubts.__getitem__)
    if doubts[axis] < _doubt(sample) - 0.2:
        return motion.turned(_TO_Z_UP[axis]), axis
    return motion, None


def _doubt(motion: Motion) -> float:
    body = Body(motion.skeleton)
    joints, rotations = motion.in_world()
    lowest = body.heights(body.carry(joints, rotations)).min(1)
    flat_soles = (rotations[:, _ANKLES, 2, 1].max(1) > 0.94).mean()
    return float(min(abs(np.median(lowest)), 0.5) + min(2 * lowest.std(), 1) - flat_soles)
