"""Every clip is solved as an average adult's at about 30 fps, from one place and heading.

One set of constants then serves all, and the result does not depend on where the clip stands.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..core.motion.motion import Motion
from ..core.motion.resampling import sample_linearly, sample_motion
from ..core.motion.rotations import Y_UP_TO_Z_UP, yaw_matrix
from .denoise import denoised
from .inbetween import inbetween
from .placement import Placement
from .sizing import resized

STANDARD_FPS = 30.0
NATIVE_FPS = (22.0, 36.0)
"""Within this range a clip keeps its own frames."""
_FEWEST_FRAMES = 8


def _heading_turn(pelvis: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The turn about the vertical that brings the rotation `pelvis` nearest to `wanted`."""
    turn = wanted @ pelvis.T
    return yaw_matrix(np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]))


@dataclass(frozen=True)
class Standardised:
    """`motion` is `original` made standard; the methods lead back.

    frames: the fractional frame of `motion` at each of the original's.
    placement: set where something else in the world depends on it. Otherwise a result's first frame decides.
    """

    original: Motion
    motion: Motion
    frames: np.ndarray
    floor_height: float = 0.0
    placement: Placement | None = None

    @classmethod
    def of(cls, original: Motion, floor_height: float = 0.0) -> "Standardised":
        centred = original.shifted(-original.root[0]).turned(_heading_turn(original.rotations[0, 0], Y_UP_TO_Z_UP))
        adult, last = resized(centred, 1 / original.skeleton.size), len(original) - 1
        if not NATIVE_FPS[0] <= adult.fps <= NATIVE_FPS[1]:
            if adult.fps > STANDARD_FPS:
                adult = denoised(adult)  # or fast jitter would alias into slow wobble
            count = max(round(last * STANDARD_FPS / adult.fps) + 1, _FEWEST_FRAMES)
            adult = sample_motion(adult, np.linspace(0, last, count), adult.fps * (count - 1) / last)
        return cls(original, adult, np.linspace(0, len(adult) - 1, last + 1), floor_height)

    @property
    def times(self) -> np.ndarray:
        """The original's fractional frame at each of the standard ones."""
        return (np.arange(len(self.motion)) - self.frames[0]) / (self.frames[1] - self.frames[0])

    def cut(self, kept: slice, context_seconds: float) -> tuple["Standardised", slice]:
        """For the original's `kept` frames, and the standard frames that this holds: theirs, and some on each side."""
        frames, context = self.frames[kept], round(context_seconds * self.motion.fps)
        window = slice(max(int(frames[0]) - context, 0), int(np.ceil(frames[-1])) + context + 1)
        return replace(
            self, original=self.original[kept], motion=self.motion[window], frames=frames - window.start
        ), window

    def per_original_frame(self, values: np.ndarray) -> np.ndarray:
        return values[self.frames.round().astype(int)]

    def per_standard_frame(self, values: np.ndarray) -> np.ndarray:
        return values[self.times.round().astype(int).clip(0, len(values) - 1)]

    def placed_by(self, solved: Motion) -> Placement:
        """`placement`, or else the one that gives `solved` the original's first place and heading."""
        if self.placement:
            return self.placement
        original, size = self.original, self.original.skeleton.size
        turn = _heading_turn(solved.rotations[round(self.frames[0]), 0], original.rotations[0, 0])
        offset = original.root[0] - size * turn @ sample_linearly(solved.root, self.frames[:1])[0]
        return Placement(turn, np.array([*offset[:2], self.floor_height]), size)

    def fixed_by(self, solved: Motion) -> "Standardised":
        return replace(self, placement=self.placed_by(solved))

    def forces_like_original(self, forces: np.ndarray, solved: Motion) -> np.ndarray:
        """Forces (T, K, 3) on `solved`, for the frames and the heading of `like_original(solved)`."""
        return self.per_original_frame(forces) @ self.placed_by(solved).turn.T

    def like_original(self, solved: Motion, levels: np.ndarray | float = 0.0) -> Motion:
        """At the original's size, rate and place. `levels` (T, 42) are the heights of the ground under its points."""
        placement, first = self.placed_by(solved), round(self.frames[0])
        if np.allclose(self.frames, first + np.arange(len(self.frames))):
            solved = solved[first : first + len(self.frames)]
        else:
            solved = inbetween(solved, self.frames, self.original.fps, levels)
        return replace(
            self.original, rotations=solved.turned(placement.turn).rotations, root=placement.to_world(solved.root)
        )
