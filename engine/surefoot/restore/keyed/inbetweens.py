"""Poses are often blocked with stepped keys, which hold until the next. Physics needs the motion in between."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_spline
from ...core.motion.rotations import make_continuous, matrix_to_quaternion, quaternion_to_matrix

_STILL = 1e-5
"""Metres, or units of a quaternion."""


def fill_steps(motion: Motion, keys: np.ndarray) -> Motion:
    """Wherever a joint or the root holds from one of `keys` and snaps to the next, it eases there instead."""
    quaternions = matrix_to_quaternion(motion.rotations)
    rotations = quaternion_to_matrix(_fill(make_continuous(quaternions), keys))
    return replace(motion, rotations=rotations, root=_fill(motion.root, keys))


def _fill(values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """`values` (T, ..., C). The C components of one property are stepped together."""
    knots, filled = np.r_[-1, keys, len(values)], values.copy()  # the added ones make the ends flat
    eased = interpolate_monotonically(knots, values[knots.clip(0, len(values) - 1)], np.arange(len(values)))
    for start, stop in pairwise(keys):
        is_held = np.ptp(values[start:stop], axis=0).max(-1, keepdims=True) < _STILL
        filled[start:stop] = np.where(is_held, eased[start:stop], values[start:stop])
    return filled


def interpolate_monotonically(knots: np.ndarray, values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """A cubic through `values` (K, ...) at the rising `knots` (K,) that never overshoots, like auto-clamped handles."""
    shape = (-1, *[1] * (values.ndim - 1))
    lengths = np.diff(knots).reshape(shape)
    rates = np.diff(values, axis=0) / lengths
    before, after = np.concatenate([rates[:1], rates]), np.concatenate([rates, rates[-1:]])
    slopes = np.divide(2 * before * after, before + after, out=np.zeros_like(before), where=before * after > 0)
    segment = np.clip(np.searchsorted(knots, times, "right") - 1, 0, len(knots) - 2)
    # Each segment gets two rows of its own, since its slopes are in units of its own length.
    ends = np.stack([values[:-1], values[1:]], axis=1).reshape(-1, *values.shape[1:])
    end_slopes = np.stack([slopes[:-1] * lengths, slopes[1:] * lengths], axis=1).reshape(ends.shape)
    share = (times - knots[segment]) / np.diff(knots)[segment]
    return sample_spline(ends, 2 * segment + share, end_slopes)
