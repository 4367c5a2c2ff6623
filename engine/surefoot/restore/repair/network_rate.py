"""Choose the frames of a clip that the repair's networks see, so that they work near `NATIVE_FPS` at any rate."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS, sample_linearly, sample_motion

_DOUBLE_BELOW_FPS, _DECIMATE_ABOVE_FPS = 20.0, 42.0
"""About where twice and half the clip's rate become nearer to `NATIVE_FPS` than the rate itself."""


@dataclass(frozen=True)
class NetworkRate:
    """The networks see a clip of `count` frames at every `step` frames.

    The step is a whole number or a half, and not the exact ratio of the rates. Interpolating every frame would blur
    the jumps at a flaw's edges, which are what the detector looks for.
    """

    step: float
    count: int

    @classmethod
    def for_motion(cls, motion: Motion) -> "NetworkRate":
        if motion.fps > _DECIMATE_ABOVE_FPS:
            return cls(max(round(motion.fps / NATIVE_FPS), 2), len(motion))
        return cls(0.5 if motion.fps < _DOUBLE_BELOW_FPS else 1, len(motion))

    @property
    def frames(self) -> np.ndarray:
        """The clip's fractional frame at each of the networks' frames."""
        return np.arange(0, self.count - 0.75, self.step)

    def motion_to_network(self, motion: Motion) -> Motion:
        footage = motion.footage and replace(motion.footage, masks=None)[self.frames.astype(int)]
        sampled = motion if self.step == 1 else sample_motion(motion, self.frames, motion.fps / self.step)
        return replace(sampled, footage=footage)

    def motion_to_clip(self, sampled: Motion) -> Motion:
        return sample_motion(sampled, np.arange(self.count) / self.step, sampled.fps * self.step)

    def values_to_clip(self, values: np.ndarray) -> np.ndarray:
        """From a row for each of `frames` to a row for each of the clip's."""
        return sample_linearly(values, np.arange(self.count) / self.step)

    def max_pool(self, values: np.ndarray) -> np.ndarray:
        """For each of `frames`, the larger of the clip's rows on either side of it."""
        return np.maximum(values[np.floor(self.frames).astype(int)], values[np.ceil(self.frames).astype(int)])
