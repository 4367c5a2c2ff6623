"""Many variants of the corpus in one array, from which windows are drawn quickly."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ...core.motion.mirror import mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_motion
from ...restore.canonical import resize_motion

GLITCH = 0.12
"""Metres by which a joint leaves the line between its neighbours in time. No body does that."""
LIVELY = 0.03
"""Metres a frame, of the joints about the pelvis, up to which livelier windows are drawn more often."""


def scale_to_adult(motion: Motion) -> Motion:
    return resize_motion(motion, 1 / motion.skeleton.size)


def vary_pace(motion: Motion, random: np.random.Generator, pace_spread: float = 0.12) -> Motion:
    """Adult-sized, at another pace, and mirrored half the time."""
    pace = np.exp(random.normal(pace_spread / 4, pace_spread))
    motion = sample_motion(scale_to_adult(motion), np.arange(0, len(motion) - 1, pace), motion.fps)
    return mirror_motion(motion) if random.random() < 0.5 else motion


def weigh_windows(motion: Motion, frames: int) -> np.ndarray:
    """(T,) how often to draw the window that starts at each frame. Captures break in fast and upside-down motion."""
    joints, rotations = motion.in_world()
    joints -= joints[:, :1]
    speed = np.linalg.norm(np.gradient(joints, axis=0), axis=-1).mean(1)
    bend = np.pad(np.linalg.norm(np.diff(joints, 2, axis=0), axis=-1).max(1) / 2, 1)
    interest = 0.15 + np.minimum(speed / LIVELY, 2) + 2 * (rotations[:, 0, 2, 1] < 0)
    ahead = {"size": frames, "origin": -(frames // 2)}
    weights = uniform_filter1d(interest, **ahead) * (maximum_filter1d(bend, **ahead) < GLITCH)
    weights[max(len(motion) - frames + 1, 0) :] = 0
    return weights


@dataclass(frozen=True)
class WindowSampler:
    """Clips end to end. `offsets` has a row for each frame, and `chances` is cumulative."""

    rotations: np.ndarray
    root: np.ndarray
    offsets: np.ndarray
    chances: np.ndarray
    frames: int

    @classmethod
    def of(cls, motions: list[Motion], weights: list[np.ndarray], frames: int) -> "WindowSampler":
        offsets = [np.broadcast_to(motion.skeleton.offsets, (len(motion), 22, 3)) for motion in motions]
        return cls(
            np.concatenate([motion.rotations for motion in motions], dtype=np.float16),
            np.concatenate([motion.root for motion in motions], dtype=np.float32),
            np.concatenate(offsets, dtype=np.float16),
            np.concatenate(weights).cumsum(),
            frames,
        )

    def draw(self, count: int, random: np.random.Generator) -> np.ndarray:
        """(count, frames) rows of the pool."""
        return np.searchsorted(self.chances, random.uniform(0, self.chances[-1], (count, 1))) + np.arange(self.frames)

    def at(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Rotations (B, T, 22, 3, 3), the root (B, T, 3) and the skeletons' offsets (B, 22, 3)."""
        return self.rotations[rows].astype(np.float32), self.root[rows], self.offsets[rows[:, 0]].astype(np.float32)
