"""The initial guess at hidden frames, which the network then corrects. Its weights depend on the numbers here."""

from typing import NamedTuple

import numpy as np

from ....core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ..parts import PART_OF_JOINT, PATH

VELOCITY_DECAY_FRAMES = 8.0
"""The time constant with which a joint loses the velocity that it entered a gap with. The root's is twice this."""
MIN_SPIN_SPEED = 0.07
"""Radians a frame. If the pelvis both enters and leaves a gap faster, it may turn by more than half a turn in it."""


class HiddenSpans(NamedTuple):
    """The G gaps in a batch of curves, and the N hidden values in them.

    curve: the window and the channel of each gap, (G,) each.
    frames: (4, G), the two known frames before each gap and the two after. The nearest stands in for one that lacks.
    length: (G, 1), frames from the known one before the gap to the known one after it.
    gap: (N,), the gap that each hidden value is in.
    hidden_index: the window, frame and channel of each hidden value, (N,) each.
    since: (N, 1), frames from the known one before its gap.
    """

    curve: tuple[np.ndarray, np.ndarray]
    frames: np.ndarray
    length: np.ndarray
    gap: np.ndarray
    hidden_index: tuple[np.ndarray, np.ndarray, np.ndarray]
    since: np.ndarray

    @classmethod
    def find(cls, hidden: np.ndarray) -> "HiddenSpans":
        """For `hidden` (B, T, K)."""
        count = hidden.shape[1]
        curves = np.moveaxis(hidden & ~hidden.all(1, keepdims=True), 1, 2)
        window, channel, edges = np.nonzero(np.diff(curves, prepend=False, append=False))
        window, channel, start, stop = window[::2], channel[::2], edges[::2], edges[1::2]
        before, after = np.where(start > 0, start - 1, stop), np.where(stop < count, stop, start - 1)
        outer = np.clip([before - 1, after + 1], 0, count - 1)
        outer = np.where(hidden[window, outer, channel] | (before == after), [before, after], outer)
        gap = np.repeat(np.arange(len(start)), stop - start)
        index = np.nonzero(curves)
        frames = np.stack([outer[0], before, after, outer[1]])
        since = (index[2] - start[gap] + 1).astype(np.float32)
        length = (stop - start + 1).astype(np.float32)[:, None]
        return cls((window, channel), frames, length, gap, (index[0], index[2], index[1]), since[:, None])

    def gather_ends(self, values: np.ndarray) -> np.ndarray:
        """(4, G, ...) from `values` (B, T, K, ...)."""
        return values[self.curve[0], self.frames, self.curve[1]]

    def bridge(self, entering: np.ndarray, across: np.ndarray, leaving: np.ndarray, decay: float) -> np.ndarray:
        """A cubic from 0 to `across` with those end velocities, which decay so that a long gap is not overshot."""
        length, since = self.length[self.gap], self.since
        share, until, slope = since / length, length - since, across / self.length
        return (
            share * across[self.gap]
            + (entering - slope)[self.gap] * since * np.exp(-since / decay) * (1 - share) ** 2
            - (leaving - slope)[self.gap] * until * np.exp(-until / decay) * share**2
        )


def interpolate_hidden(rotations: np.ndarray, root: np.ndarray, hidden: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`rotations` (B, T, 22, 3, 3) and `root` (B, T, 3), interpolated where `hidden` (B, T, parts).

    A part that is hidden throughout stays as it is.
    """
    gaps = HiddenSpans.find(hidden[..., PART_OF_JOINT])
    ends = gaps.gather_ends(rotations)
    entering, across, leaving = matrix_to_rotvec(transpose(ends[:-1]) @ ends[1:])
    # A spinning pelvis turns at a constant rate, and the cubic bridges only what that leaves.
    spin = _infer_spin(entering, across, leaving, gaps.length) * (gaps.curve[1] == 0)[:, None]
    across = matrix_to_rotvec(rotvec_to_matrix(-spin) @ transpose(ends[1]) @ ends[2])
    rate = spin / gaps.length
    turns = rotvec_to_matrix(gaps.bridge(entering - rate, across, leaving - rate, VELOCITY_DECAY_FRAMES))
    spinning = spin.any(1)[gaps.gap]
    turns[spinning] = rotvec_to_matrix((rate[gaps.gap] * gaps.since)[spinning]) @ turns[spinning]
    rotations = rotations.copy()
    rotations[gaps.hidden_index] = ends[1][gaps.gap] @ turns

    gaps, path = HiddenSpans.find(hidden[..., [PATH]]), root[:, :, None].copy()
    ends = gaps.gather_ends(path)
    entering, across, leaving = np.diff(ends, axis=0)
    path[gaps.hidden_index] = ends[1][gaps.gap] + gaps.bridge(entering, across, leaving, 2 * VELOCITY_DECAY_FRAMES)
    return rotations, path[:, :, 0]


def _infer_spin(entering: np.ndarray, across: np.ndarray, leaving: np.ndarray, length: np.ndarray) -> np.ndarray:
    """(G, 3) the rotation vector across each gap where the end velocities imply over half a turn, and else zero."""
    mean = (entering + leaving) / 2
    speed = np.linalg.norm(mean, axis=1, keepdims=True)
    axis = mean / np.maximum(speed, 1e-9)
    along, entry, exit_ = ((axis * turn).sum(1, keepdims=True) for turn in (across, entering, leaving))
    revolutions = np.round((speed * length - along) / (2 * np.pi))
    return axis * (along + 2 * np.pi * revolutions) * ((revolutions > 0) & (np.minimum(entry, exit_) > MIN_SPIN_SPEED))
