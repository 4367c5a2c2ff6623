"""Mixing one version of a motion into another."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..core.motion.motion import Motion
from ..core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ..core.motion.skeleton import JOINT

JOIN_SECONDS = 0.4
"""Over which a small difference at the end of a piece dies away."""
JOIN_ACCELERATION = 4.0
"""m/s^2. A large difference takes long enough to need no more than this."""
HANDOVER_SECONDS = 0.13
"""Over which the speeds meet."""


def copy_joints(motion: Motion, source: Motion, locked: Iterable[str]) -> Motion:
    """With the rotations that `source` gives the `locked` joints."""
    rotations, joints = motion.rotations.copy(), [JOINT[name] for name in locked]
    rotations[:, joints] = source.rotations[:, joints]
    return replace(motion, rotations=rotations)


def blend_difference(motion: Motion, start: Motion, end: Motion, shares: np.ndarray) -> Motion:
    """`motion` moved by `shares` (T,) of the way from `start` to `end`, which have its length or one frame."""
    turns = matrix_to_rotvec(transpose(start.rotations) @ end.rotations)
    rotations = motion.rotations @ rotvec_to_matrix(shares[:, None, None] * turns)
    return replace(motion, rotations=rotations, root=motion.root + shares[:, None] * (end.root - start.root))


def splice_motion(base: Motion, piece: Motion, first: int) -> Motion:
    """`base` with `piece` in its frames from `first` on. All of the joins lie within the piece.

    The difference at each end dies away, which leaves planted feet where they are; a cross-fade would drag them.
    """
    frames, count = slice(first, first + len(piece)), len(piece)
    old, ends = base[frames], [end for end in (0, count - 1) if 0 < first + end < len(base) - 1]
    for end in ends:
        there, seconds = slice(end, end + 1), np.abs(np.arange(count) - end) / base.fps
        gap = np.linalg.norm(old.root[end] - piece.root[end])
        fading = min(max(JOIN_SECONDS, np.sqrt(6 * gap / JOIN_ACCELERATION)), seconds.max() / len(ends))
        piece = blend_difference(piece, piece[there], old[there], _fade_out(seconds / fading))
        piece = blend_difference(piece, piece, old, _fade_out(seconds / HANDOVER_SECONDS))
    rotations, root = base.rotations.copy(), base.root.copy()
    rotations[frames], root[frames] = piece.rotations, piece.root
    return replace(base, rotations=rotations, root=root)


def _fade_out(times: np.ndarray) -> np.ndarray:
    """From 1 at time 0 to 0 at time 1, level at both."""
    return 1 - np.minimum(times, 1) ** 2 * (3 - 2 * np.minimum(times, 1))
