"""Make a capture into one person's unbroken track: find the frames that lack them, and close the seams."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....core.flaws import Flaw, list_flawed_frames
from ....core.motion.motion import Motion
from ....core.runs import find_runs
from ..flaw_kinds import ABSENT_KINDS, MISSING, MISSING_PATH, SEAM_KINDS, STRANGER, flaws_to_hidden_parts
from ..inbetweening.interpolation import interpolate_hidden
from ..settings import RepairSettings
from .blanks import find_blank_path, find_blanks
from .jumps import find_jumps
from .seams import close_seams, jump_to_flaw
from .strangers import find_strangers


def find_track_flaws(motion: Motion, settings: RepairSettings) -> list[Flaw]:
    """The missing frames, those of someone else, and the seams that are left between the rest."""
    missing = np.zeros(len(motion), bool) if motion.missing is None else motion.missing
    missing = missing | find_blanks(motion, missing, settings.blanks)
    pathless = find_blank_path(motion, missing, settings.blanks)
    absent = missing | pathless
    jumps = find_jumps(motion, absent, settings.jumps)
    foreign = find_strangers(motion, jumps, settings.jumps, settings.strangers) & ~absent
    if foreign.any():
        jumps = find_jumps(motion, absent | foreign, settings.jumps)
    return [
        *(Flaw(start, stop - 1, MISSING) for start, stop in find_runs(missing)),
        *(Flaw(start, stop - 1, MISSING_PATH) for start, stop in find_runs(pathless)),
        *(Flaw(start, stop - 1, STRANGER) for start, stop in find_runs(foreign)),
        *(jump_to_flaw(jump, motion, settings.jumps) for jump in jumps),
    ]


def mend_track(
    motion: Motion, flaws: Sequence[Flaw], anchor: int, settings: RepairSettings
) -> tuple[Motion, list[Flaw]]:
    """`motion` with the seams of `flaws` closed and their absent frames interpolated, and the seams that it had there.

    Frame `anchor` keeps its place and heading.
    """
    absent, seams = ([flaw for flaw in flaws if flaw.kind in kinds] for kinds in (ABSENT_KINDS, SEAM_KINDS))
    closed: list[Flaw] = []
    if seams:
        missing, listed = (np.isin(np.arange(len(motion)), list_flawed_frames(each)) for each in (absent, seams))
        jumps = [
            jump for jump in find_jumps(motion, missing, settings.jumps) if listed[jump.before : jump.after + 1].any()
        ]
        closed = [jump_to_flaw(jump, motion, settings.jumps) for jump in jumps]
        motion = close_seams(motion, jumps, anchor, settings.jumps)
    return interpolate_flaws(motion, absent), closed


def interpolate_flaws(motion: Motion, flaws: list[Flaw]) -> Motion:
    """Bridge the parts that `flaws` spoil, so that they cannot mislead whatever looks at the frames around them."""
    if not flaws:
        return motion
    hidden = flaws_to_hidden_parts(flaws, len(motion))
    (rotations,), (root,) = interpolate_hidden(motion.rotations[None], motion.root[None], hidden[None])
    return replace(motion, rotations=rotations, root=root)
