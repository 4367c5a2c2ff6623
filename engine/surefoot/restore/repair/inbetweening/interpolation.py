"""A first guess at hidden frames, which the network then corrects."""

from typing import NamedTuple

import numpy as np

from ....core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ..parts import PART_OF_JOINT, PATH

COASTING_FRAMES = 8.0
"""How long a joint is taken to keep the speed with which it enters a gap."""
SPINNING = 0.07
"""rad a frame, into a gap and out of it, above which the pelvis may go the long way round."""


class HiddenSpans(NamedTuple):
    """Hidden stretches of several curves. Each has `frames` (4,): the two known before it, and the two after.

    Where one is lacking its nearest stands in. The last three fields have a row for each hidden value.
    """

    curve: tuple[np.ndarray, np.ndarray]
    frames: np.ndarray
    length: np.ndarray
    gap: np.ndarray
    place: tuple[np.ndarray, np.ndarray, np.ndarray]
    since: np.ndarray

    @classmethod
    def of(cls, hidden: np.ndarray) -> "HiddenSpans":
        """For `hidden` (B, T, K)."""
        count = hidden.shape[1]
        curves = np.moveaxis(hidden & ~hidden.all(1, keepdims=True), 1, 2)
        window, channel, edges = np.nonzero(np.diff(curves, prepend=False, append=False))
        window, channel, start, stop = window[::2], channel[::2], edges[::2], edges[1::2]
        before, after = np.where(start > 0, start - 1, stop), np.where(stop < count, stop, start - 1)
        outer = np.clip([before - 1, after + 1], 0, count - 1)
        outer = np.where(hidden[window, outer, channel] | (before == after), [before, after], outer)
        gap = np.repeat(np.arange(len(start)), stop - start)
        place = np.nonzero(curves)
        frames = np.stack([outer[0], before, after, outer[1]])
        since = (place[2] - start[gap] + 1).astype(np.float32)
        length = (stop - start + 1).astype(np.float32)[:, None]
        return cls((window, channel), frames, length, gap, (place[0], place[2], place[1]), since[:, None])

    def ends(self, values: np.ndarray) -> np.ndarray:
        return values[self.curve[0], self.frames, self.curve[1]]

    def bridge(self, entering: np.ndarray, across: np.ndarray, leaving: np.ndarray, coasting: float) -> np.ndarray:
        """A cubic from 0 to `across` with those end speeds, which fade so that a long gap is not overshot."""
        length, since = self.length[self.gap], self.since
        share, until, slope = since / length, length - since, across / self.length
        return (
            share * across[self.gap]
            + (entering - slope)[self.gap] * since * np.exp(-since / coasting) * (1 - share) ** 2
            - (leaving - slope)[self.gap] * until * np.exp(-until / coasting) * share**2
        )


def interpolate_hidden(rotations: np.ndarray, root: np.ndarray, hidden: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`rotations` (B, T, 22, 3, 3) and `root` (B, T, 3), bridged where `hidden` (B, T, parts).

    A part that is hidden throughout stays as it is.
    """
    gaps = HiddenSpans.of(hidden[..., PART_OF_JOINT])
    ends = gaps.ends(rotations)
    entering, across, leaving = matrix_to_rotvec(transpose(ends[:-1]) @ ends[1:])
    spin = _spin(entering, across, leaving, gaps.length) * (gaps.curve[1] == 0)[:, None]
    across = matrix_to_rotvec(rotvec_to_matrix(-spin) @ transpose(ends[1]) @ ends[2])
    rate = spin / gaps.length
    turns = rotvec_to_matrix(gaps.bridge(entering - rate, across, leaving - rate, COASTING_FRAMES))
    spinning = spin.any(1)[gaps.gap]
    turns[spinning] = rotvec_to_matrix((rate[gaps.gap] * gaps.since)[spinning]) @ turns[spinning]
    rotations = rotations.copy()
    rotations[gaps.place] = ends[1][gaps.gap] @ turns

    gaps, path = HiddenSpans.of(hidden[..., [PATH]]), root[:, :, None].copy()
    ends = gaps.ends(path)
    entering, across, leaving = np.diff(ends, axis=0)
    path[gaps.place] = ends[1][gaps.gap] + gaps.bridge(entering, across, leaving, 2 * COASTING_FRAMES)
    return rotations, path[:, :, 0]


def _spin(entering: np.ndarray, across: np.ndarray, leaving: np.ndarray, length: np.ndarray) -> np.ndarray:
    """The rotation vector of a turn by more than half, where the speeds at both ends say so, and else zero."""
    mean = (entering + leaving) / 2
    speed = np.linalg.norm(mean, axis=1, keepdims=True)
    axis = mean / np.maximum(speed, 1e-9)
    along, entry, exit_ = ((axis * turn).sum(1, keepdims=True) for turn in (across, entering, leaving))
    laps = np.round((speed * length - along) / (2 * np.pi))
    return axis * (along + 2 * np.pi * laps) * ((laps > 0) & (np.minimum(entry, exit_) > SPINNING))
