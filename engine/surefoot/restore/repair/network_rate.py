"""The networks work at about 30 fps, whatever the clip's rate."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly, sample_motion

NETWORK_FPS = 30.0
NATIVE_FPS = (20.0, 42.0)
"""Within this range a clip keeps its own frames."""


@dataclass(frozen=True)
class NetworkRate:
    """The networks see a clip of `count` frames at every `step` of them.

    Fast clips give whole frames, since a blend of two would blur the jump at a flaw's edge.
    """

    step: float
    count: int

    @classmethod
    def of(cls, motion: Motion) -> "NetworkRate":
        if motion.fps > NATIVE_FPS[1]:
            return cls(max(round(motion.fps / NETWORK_FPS), 2), len(motion))
        return cls(0.5 if motion.fps < NATIVE_FPS[0] else 1, len(motion))

    @property
    def frames(self) -> np.ndarray:
        return np.arange(0, self.count - 0.75, self.step)

    def sampled(self, motion: Motion) -> Motion:
        footage = motion.footage and replace(motion.footage, masks=None)[self.frames.astype(int)]
        return replace(sample_motion(motion, self.frames, motion.fps / self.step), footage=footage)

    def largest_near(self, values: np.ndarray) -> np.ndarray:
        """For each of `frames`, the larger of the clip's rows on either side of it."""
        return np.maximum(values[np.floor(self.frames).astype(int)], values[np.ceil(self.frames).astype(int)])

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From a row for each of `frames` to one for each of the clip's."""
        return sample_linearly(values, np.arange(self.count) / self.step)

    def restored(self, sampled: Motion) -> Motion:
        return sample_motion(sampled, np.arange(self.count) / self.step, sampled.fps * self.step)
