"""The canonical clip: every motion is solved as an average adult's, at the native rate, from one place and heading.

One set of tuned numbers then serves every character, and the result does not depend on where the clip stands.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..core.motion.limits import FEWEST_FRAMES
from ..core.motion.motion import Motion
from ..core.motion.resampling import NATIVE_FPS, NATIVE_FPS_RANGE, sample_linearly, sample_motion
from ..core.motion.rotations import Y_UP_TO_Z_UP, yaw_matrix
from ..core.scene.colliders import Collider
from ..core.scene.contacts import Support
from ..core.scene.terrain import Terrain, place_vertices
from .reference.smoothing import smooth_motion
from .trajopt.interpolation import resample_planted


def resize_motion(motion: Motion, factor: float) -> Motion:
    """The same frames on a body `factor` times as large.

    By dynamic similarity such a body takes sqrt(`factor`) times as long under the same gravity, so the rate changes.
    """
    skeleton = motion.skeleton.scaled(factor)
    return replace(motion, root=motion.root * factor, fps=motion.fps / factor**0.5, skeleton=skeleton)


class Placement(NamedTuple):
    """From the canonical space to the world: points are scaled by `size`, turned by `turn` and moved by `offset`."""

    turn: np.ndarray
    offset: np.ndarray
    size: float

    def to_world(self, points: np.ndarray) -> np.ndarray:
        return self.size * points @ self.turn.T + self.offset

    def to_canonical(self, points: np.ndarray) -> np.ndarray:
        return (points - self.offset) @ self.turn / self.size

    def support_to_world(self, support: Support) -> Support:
        return replace(
            support,
            centre=tuple(self.to_world(np.array(support.centre))),
            size=tuple(self.size * np.array(support.size)),
            yaw=support.yaw + float(np.arctan2(self.turn[1, 0], self.turn[0, 0])),
        )

    def terrain_to_canonical(self, terrain: Terrain) -> Terrain:
        colliders = [Collider(self.to_canonical(place_vertices(each)), each.triangles) for each in terrain.colliders]
        return Terrain(colliders, 0.0, [self.to_canonical(point) for point in terrain.occupied])


def _align_heading(pelvis: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The turn about the vertical that brings the rotation `pelvis` nearest to `wanted`."""
    turn = wanted @ pelvis.T
    return yaw_matrix(np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]))


@dataclass(frozen=True)
class CanonicalClip:
    """`motion` is the canonical form of `original`. The methods convert back.

    frames: the fractional frame of `motion` at each of the original's.
    placement: set if props or other people depend on where the clip is. If None, a result's first frame decides.
    """

    original: Motion
    motion: Motion
    frames: np.ndarray
    floor_height: float = 0.0
    placement: Placement | None = None

    @property
    def times(self) -> np.ndarray:
        """The original's fractional frame at each canonical frame."""
        return (np.arange(len(self.motion)) - self.frames[0]) / (self.frames[1] - self.frames[0])

    def cut(self, kept: slice, context_seconds: float) -> tuple["CanonicalClip", slice]:
        """The clip for just the original's `kept` frames, and the slice of canonical frames that it covers."""
        frames, context = self.frames[kept], round(context_seconds * self.motion.fps)
        window = slice(max(int(frames[0]) - context, 0), int(np.ceil(frames[-1])) + context + 1)
        return replace(
            self, original=self.original[kept], motion=self.motion[window], frames=frames - window.start
        ), window

    def per_original_frame(self, values: np.ndarray) -> np.ndarray:
        return values[self.frames.round().astype(int)]

    def per_canonical_frame(self, values: np.ndarray) -> np.ndarray:
        return values[self.times.round().astype(int).clip(0, len(values) - 1)]

    def find_placement(self, solved: Motion) -> Placement:
        """`placement`, or else the one that gives `solved` the original's first place and heading."""
        if self.placement:
            return self.placement
        original, size = self.original, self.original.skeleton.size
        turn = _align_heading(solved.rotations[round(self.frames[0]), 0], original.rotations[0, 0])
        offset = original.root[0] - size * turn @ sample_linearly(solved.root, self.frames[:1])[0]
        return Placement(turn, np.array([*offset[:2], self.floor_height]), size)

    def fix_placement(self, solved: Motion) -> "CanonicalClip":
        return replace(self, placement=self.find_placement(solved))

    def forces_to_original(self, forces: np.ndarray, solved: Motion) -> np.ndarray:
        """Forces (T, K, 3) on `solved`, for the frames and the heading of `to_original(solved)`."""
        return self.per_original_frame(forces) @ self.find_placement(solved).turn.T

    def to_original(self, solved: Motion, levels: np.ndarray | float = 0.0) -> Motion:
        """`solved` at the original's size, rate and place. `levels` (T, 42) give the ground's height under it."""
        placement, first = self.find_placement(solved), round(self.frames[0])
        if np.allclose(self.frames, first + np.arange(len(self.frames))):
            solved = solved[first : first + len(self.frames)]
        else:
            solved = resample_planted(solved, self.frames, self.original.fps, levels)
        return replace(
            self.original, rotations=solved.turned(placement.turn).rotations, root=placement.to_world(solved.root)
        )


def canonicalise(original: Motion, floor_height: float = 0.0, fixed: bool = False) -> CanonicalClip:
    """With `fixed`, the clip's placement in the world is decided now, and not by the result's first frame."""
    centred = original.shifted(-original.root[0]).turned(_align_heading(original.rotations[0, 0], Y_UP_TO_Z_UP))
    adult, last = resize_motion(centred, 1 / original.skeleton.size), len(original) - 1
    if not NATIVE_FPS_RANGE[0] <= adult.fps <= NATIVE_FPS_RANGE[1]:
        if adult.fps > NATIVE_FPS:
            adult = smooth_motion(adult)  # or fast jitter would alias into slow wobble
        count = max(round(last * NATIVE_FPS / adult.fps) + 1, FEWEST_FRAMES)
        adult = sample_motion(adult, np.linspace(0, last, count), adult.fps * (count - 1) / last)
    clip = CanonicalClip(original, adult, np.linspace(0, len(adult) - 1, last + 1), floor_height)
    return clip.fix_placement(adult) if fixed else clip
