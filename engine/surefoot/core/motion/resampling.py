"""Sample a motion, or any signal with a row for each frame, at fractional frames."""

import numpy as np

from .motion import Motion
from .rotations import (
    make_continuous,
    matrix_to_quaternion,
    matrix_to_rotvec,
    quaternion_to_matrix,
    rotvec_to_matrix,
    transpose,
)

NATIVE_FPS = 30.0
"""The rate that the networks were trained at, and that the solvers are tuned for."""
NATIVE_FPS_RANGE = (22.0, 36.0)
"""Rates near enough to `NATIVE_FPS` for a clip to be solved on its own frames."""

_REDUCTIONS = 5
_SPLINE_REACH = 2**_REDUCTIONS
"""Frames. A frame's influence on a spline falls by a factor of 3.7 a frame, so to under 1e-18 at this distance."""


def sample_motion(motion: Motion, frames: np.ndarray, fps: float) -> Motion:
    """The poses at fractional `frames`, on a natural cubic spline, as a clip that plays at `fps`.

    Accelerations are continuous. The cost depends on the range of `frames`, and not on the clip's length.
    """
    first, last = np.clip([frames.min(), frames.max()], 0, len(motion) - 1).astype(int) if len(frames) else (0, 0)
    start = max(first - _SPLINE_REACH, 0)
    window, frames = slice(start, last + _SPLINE_REACH + 2), frames - start
    quaternions = make_continuous(matrix_to_quaternion(motion.rotations[window]))
    rotations = quaternion_to_matrix(sample_spline(quaternions, frames))
    return Motion(rotations, sample_spline(motion.root[window], frames), fps, motion.skeleton)


def sample_linearly(values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Rows of `values` (T, ...) at fractional `frames`, held beyond the ends."""
    before, share = _locate(np.clip(frames, 0, len(values) - 1), len(values), values.ndim)
    return values[before] * (1 - share) + values[before + 1] * share


def slerp_rotations(rotations: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """`rotations` (T, ..., 3, 3) at fractional `frames`, along the shortest arcs, held beyond the ends."""
    before, share = _locate(np.clip(frames, 0, len(rotations) - 1), len(rotations), rotations.ndim - 1)
    return slerp(rotations[before], rotations[before + 1], share)


def slerp(first: np.ndarray, last: np.ndarray, share: np.ndarray | float) -> np.ndarray:
    """The rotations (..., 3, 3) at `share` (..., 1) of the shortest arc from `first` to `last`."""
    return first @ rotvec_to_matrix(share * matrix_to_rotvec(transpose(first) @ last))


def sample_spline(values: np.ndarray, frames: np.ndarray, slopes: np.ndarray | None = None) -> np.ndarray:
    """Rows of `values` (T, ...) at fractional `frames`, on a cubic spline whose end pieces run on beyond the ends.

    It is the natural spline, or the Hermite spline with the given `slopes` (T, ...), in units a frame.
    """
    values = np.asarray(values, float)
    slopes = compute_spline_slopes(values) if slopes is None else slopes
    before, share = _locate(frames, len(values), values.ndim)
    start, entering, leaving = values[before], slopes[before], slopes[before + 1]
    step = values[before + 1] - start
    cubic = entering + leaving - 2 * step
    return start + share * (entering + share * (step - entering - cubic + share * cubic))


def compute_spline_slopes(values: np.ndarray) -> np.ndarray:
    """(T, ...) the natural cubic spline's derivative at each frame of `values` (T, ...), in units a frame.

    Continuous accelerations require s[i-1] + 4 s[i] + s[i+1] = 3 (d[i-1] + d[i]) of the slopes s, where d are the steps
    between frames. Mirroring d about both ends makes the acceleration zero there, and every equation alike:

        s[i] + c (s[i-k] + s[i+k]) = b[i],  at first with c = 1/4 and k = 1.

    Cyclic reduction subtracts c times the equations of i-k and i+k. That leaves the same form with k doubled and c
    replaced by -c^2 / (1 - 2 c^2). After five rounds c is 5e-19, so s = b. No loop runs over the frames.
    """
    steps = np.diff(np.asarray(values, float), axis=0)
    if not len(steps):
        return np.zeros(values.shape)
    rows = np.arange(-_SPLINE_REACH, len(steps) + _SPLINE_REACH) % (2 * len(steps))
    mirrored = steps[np.minimum(rows, 2 * len(steps) - 1 - rows)]
    slopes, coupling = 0.75 * (mirrored[:-1] + mirrored[1:]), 0.25
    for stride in 2 ** np.arange(_REDUCTIONS):
        diagonal = 1 - 2 * coupling**2
        slopes = (slopes[stride:-stride] - coupling * (slopes[: -2 * stride] + slopes[2 * stride :])) / diagonal
        coupling = -(coupling**2) / diagonal
    return slopes


def _locate(frames: np.ndarray, count: int, axes: int) -> tuple[np.ndarray, np.ndarray]:
    """The first row of the interval that serves each of `frames`, and the share of that interval, with `axes` axes."""
    before = np.minimum(np.maximum(frames.astype(int), 0), count - 2)
    return before, (frames - before).reshape(-1, *[1] * (axes - 1))
