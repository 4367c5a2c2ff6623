"""Every clip is solved as an average adult's at about 30 fps, from one place and heading.

One set of constants then serves all, and the result does not depend on where the clip stands.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..core.motion.motion import Motion
from ..core.motion.rotations import Y_UP_TO_Z_UP, yaw_matrix
from .denoise import denoised
from .inbetween import inbetween
from .sizing import resized
from .spline import sample_motion

STANDARD_FPS = 30.0
NATIVE_FPS = (22.0, 36.0)
"""Within this range a clip keeps its own frames."""
_FEWEST_FRAMES = 8


def _heading_turn(motion: Motion, pelvis: np.ndarray) -> np.ndarray:
    """The turn about the vertical that brings the first frame's pelvis nearest to the rotation `pelvis`."""
    turn = pelvis @ motion.rotations[0, 0].T
    return yaw_matrix(np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]))


def _headed(motion: Motion, pelvis: np.ndarray) -> Motion:
    return motion.turned(_heading_turn(motion, pelvis))


@dataclass(frozen=True)
class Standardised:
    """`motion` is `original` made standard; the methods lead back."""

    original: Motion
    motion: Motion

    @classmethod
    def of(cls, original: Motion) -> "Standardised":
        centred = _headed(original.shifted(-original.root[0]), Y_UP_TO_Z_UP)
        adult = resized(centred, 1 / original.skeleton.size)
        if NATIVE_FPS[0] <= adult.fps <= NATIVE_FPS[1]:
            return cls(original, adult)
        if adult.fps > STANDARD_FPS:
            adult = denoised(adult)  # or fast jitter would alias into slow wobble
        last = len(adult) - 1
        count = max(round(last * STANDARD_FPS / adult.fps) + 1, _FEWEST_FRAMES)
        return cls(original, sample_motion(adult, np.linspace(0, last, count), adult.fps * (count - 1) / last))

    @property
    def _frames(self) -> np.ndarray:
        return np.linspace(0, len(self.motion) - 1, len(self.original))

    def per_original_frame(self, values: np.ndarray) -> np.ndarray:
        return values[self._frames.round().astype(int)]

    def forces_like_original(self, forces: np.ndarray, solved: Motion) -> np.ndarray:
        """Forces (T, K, 3) on `solved`, for the frames and the heading of `like_original(solved)`."""
        return self.per_original_frame(forces) @ _heading_turn(solved, self.original.rotations[0, 0]).T

    def like_original(self, solved: Motion, floor_height: float) -> Motion:
        """At the original's size and rate, and with its first frame's place and heading."""
        original = self.original
        if len(solved) != len(original):
            solved = inbetween(solved, self._frames, original.fps)
        solved = _headed(resized(solved, original.skeleton.size), original.rotations[0, 0])
        offset = np.array([*(original.root[0, :2] - solved.root[0, :2]), floor_height])
        return replace(original, rotations=solved.rotations, root=solved.root + offset)
