"""Find cuts: the pose jumps from one frame to the next and stays, as between two clips that are joined on the spot."""

import numpy as np
from scipy.ndimage import binary_dilation, maximum_filter1d

from ....core.flaws import Flaw, list_flawed_frames
from ....core.motion.motion import Motion
from ....core.runs import find_runs
from ..flaw_kinds import POSE_JUMP
from ..settings import JumpSettings
from .blanks import find_frozen_steps


def find_cuts(motion: Motion, known: list[Flaw], settings: JumpSettings) -> list[Flaw]:
    """Each flaw takes in the frames that a transition needs. The edges of the `known` flaws are no cuts."""
    joints = motion.in_world()[0]
    steps = np.linalg.norm(np.diff(joints - joints[:, :1], axis=0), axis=-1).mean(1) / motion.skeleton.size
    padded = np.pad(steps, 2)
    nearby = np.max([padded[:-4], padded[1:-3], padded[3:-1], padded[4:]], axis=0)
    is_cut = steps > settings.cut_distance + settings.cut_ratio * nearby
    if not is_cut.any():
        return []
    frozen, reach = np.pad(find_frozen_steps(motion), 1), max(round(settings.transition_seconds * motion.fps / 2), 1)
    flawed = maximum_filter1d(np.isin(np.arange(len(steps)), list_flawed_frames(known)), 2 * reach + 1)
    is_cut &= ~flawed & ~frozen[:-2] & ~frozen[2:]  # stepped keys jump by design
    spans = binary_dilation(np.append(is_cut, False) | np.insert(is_cut, 0, False), np.ones(2 * reach - 1))
    return [Flaw(start, stop - 1, POSE_JUMP) for start, stop in find_runs(spans)]
