"""Close the jumps in a path, so that each part of a clip goes on from the one before."""

from dataclasses import replace

import numpy as np

from ....core.flaws import Flaw
from ....core.motion.motion import Motion
from ....core.motion.rotations import rotate, yaw_matrix
from ..flaw_kinds import BROKEN_TRACK, JOINED_CLIPS, PATH_JUMP
from ..inbetweening.interpolation import interpolate_hidden
from ..parts import PART_NAMES, PATH, PELVIS
from ..settings import JumpSettings
from .jumps import Jump, starts_again


def jump_to_flaw(jump: Jump, motion: Motion, settings: JumpSettings) -> Flaw:
    """Where the pose jumps too, the flaw takes in the frames that a transition needs."""
    if jump.same_pose:
        return Flaw(jump.before, jump.after, PATH_JUMP)
    spare = max(round((settings.transition_seconds * motion.fps - (jump.after - jump.before - 1)) / 2), 0)
    kind = JOINED_CLIPS if starts_again(motion, jump, settings) else BROKEN_TRACK
    return Flaw(max(jump.before + 1 - spare, 0), min(jump.after - 1 + spare, len(motion) - 1), kind)


def close_seams(motion: Motion, jumps: list[Jump], anchor: int, settings: JumpSettings) -> Motion:
    """Move and turn each part between `jumps` as a whole, with its camera. The part that holds frame `anchor` stays."""
    if not jumps:
        return motion
    lowest = motion.in_world()[0][..., 2].min(1)
    yaws, offsets = [0.0], [np.zeros(3)]
    hidden = np.zeros((len(motion), len(PART_NAMES)), bool)
    for jump in jumps:
        old, new = yaw_matrix(yaws[-1]), yaw_matrix(yaws[-1] - jump.turn)
        step = (jump.after - jump.before) * (old @ jump.entering + new @ jump.leaving) / 2
        offset = old @ motion.root[jump.before] + step - new @ motion.root[jump.after]
        if not jump.same_pose:  # the pelvis's height belongs to the pose, so it is the ground that goes on
            reach = round(settings.ground_seconds * motion.fps)
            before, after = lowest[max(jump.before - reach, 0) : jump.before + 1], lowest[jump.after :][: reach + 1]
            offset[2] = before.min() - after.min()
        offset[2] *= abs(offset[2]) > settings.least_rise * motion.skeleton.size
        yaws.append(yaws[-1] - jump.turn)
        offsets.append(offsets[-1] + offset)
        hidden[jump.before + 1 : jump.after, [PATH, PELVIS] if jump.turn else PATH] = True
    part = np.searchsorted([jump.after for jump in jumps], np.arange(len(motion)), side="right")
    shifts = rotate(yaw_matrix(-yaws[part[anchor]]), np.array(offsets) - offsets[part[anchor]])
    joined = motion.turned(yaw_matrix(np.array(yaws) - yaws[part[anchor]])[part]).shifted(shifts[part])
    (rotations,), (root,) = interpolate_hidden(joined.rotations[None], joined.root[None], hidden[None])
    return replace(joined, rotations=rotations, root=root)
