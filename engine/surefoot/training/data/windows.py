"""Draw fixed-length windows of many clips quickly."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ...core.errors import SurefootError
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.motion.skeleton import ANCESTRY, JOINT_COUNT, Skeleton
from .corpus import scale_to_adult

GLITCH_DISTANCE = 0.12
"""Metres between a joint and the midpoint of its neighbours in time. Only a glitch in the recording goes so far."""
FAST_SPEED = 0.03
"""Metres a frame, of the joints relative to the pelvis. A window's weight grows with its speed up to twice this."""


def measure_kinks(joints: np.ndarray) -> np.ndarray:
    """(T,) the furthest that one of `joints` (T, J, 3) is from the midpoint of its neighbours in time."""
    return np.pad(np.linalg.norm(np.diff(joints, 2, axis=0), axis=-1).max(1) / 2, 1)


def weigh_windows(motion: Motion, frames: int) -> np.ndarray:
    """(T,) how often to draw the window that starts at each frame: never if it has a glitch or overruns the clip.

    Fast and upside-down motion weighs more, because that is where captures fail.
    """
    joints, rotations = motion.in_world()
    joints -= joints[:, :1]
    speed = np.linalg.norm(np.gradient(joints, axis=0), axis=-1).mean(1)
    kink = measure_kinks(joints)
    frame_weights = 0.15 + np.minimum(speed / FAST_SPEED, 2) + 2 * (rotations[:, 0, 2, 1] < 0)
    ahead = {"size": frames, "origin": -(frames // 2)}
    weights = uniform_filter1d(frame_weights, **ahead) * (maximum_filter1d(kink, **ahead) < GLITCH_DISTANCE)
    weights[max(len(motion) - frames + 1, 0) :] = 0
    return weights


@dataclass(frozen=True)
class WindowSampler:
    """Clips end to end. Every array has a row for each frame."""

    rotations: np.ndarray
    root: np.ndarray
    offsets: np.ndarray
    cumulative_weights: np.ndarray
    window_frames: int

    @classmethod
    def from_motions(cls, motions: list[Motion], weights: list[np.ndarray], window_frames: int) -> "WindowSampler":
        """`weights` has what `weigh_windows` gives for each motion."""
        if not any(each.any() for each in weights):
            raise SurefootError(f"No clip has {window_frames} frames in a row without a glitch. Give longer clips.")
        offsets = [np.broadcast_to(motion.skeleton.offsets, (len(motion), JOINT_COUNT, 3)) for motion in motions]
        return cls(
            np.concatenate([motion.rotations for motion in motions], dtype=np.float16),
            np.concatenate([motion.root for motion in motions], dtype=np.float32),
            np.concatenate(offsets, dtype=np.float16),
            np.concatenate(weights).cumsum(),
            window_frames,
        )

    def draw_rows(self, count: int, random: np.random.Generator) -> np.ndarray:
        """(count, window_frames) the rows of random windows."""
        draws = random.uniform(0, self.cumulative_weights[-1], (count, 1))
        return np.searchsorted(self.cumulative_weights, draws) + np.arange(self.window_frames)

    def gather(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rotations (B, T, 22, 3, 3), root (B, T, 3) and skeleton offsets (B, 22, 3) of the windows `rows`."""
        return self.rotations[rows].astype(np.float32), self.root[rows], self.offsets[rows[:, 0]].astype(np.float32)

    def cut_motion(self, rows: np.ndarray) -> Motion:
        """The one window `rows` (T,)."""
        rotations, root, offsets = (each[0].astype(float) for each in self.gather(rows[None]))
        return Motion(rotations, root, NATIVE_FPS, Skeleton(ANCESTRY @ offsets))


def build_plain_sampler(motions: list[Motion], window_frames: int) -> WindowSampler:
    """Windows of `motions` as they are, but for their size."""
    adults = [scale_to_adult(motion) for motion in motions]
    return WindowSampler.from_motions(adults, [weigh_windows(each, window_frames) for each in adults], window_frames)
