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
from .blending import blend_difference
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
        colliders = [
            Collider(self.to_canonical(place_vertices(each)), each.triangles, friction=each.friction)
            for each in terrain.colliders
        ]
        return Terrain(colliders, 0.0, [self.to_canonical(point) for point in terrain.occupied])


def _align_heading(pelvis: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The turn about the vertical that brings the rotation `pelvis` nearest to `wanted`."""
    turn = wanted @ pelvis.T
    return yaw_matrix(np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]))


@dataclass(frozen=True)
class CanonicalClip:
    """`motion` is the canonical form of `original`. The methods convert back.

    frames: the fractional frame of `motion` at each of the original's.
    times: the reverse: the original's fractional frame at each of those of `motion`.
    detail: the original in the canonical space at its own frames, if its fast movement must be put back.
    placement: set if props or other people depend on where the clip is. If None, a result's first frame decides.
    """

    original: Motion
    motion: Motion
    frames: np.ndarray
    times: np.ndarray
    floor_height: float = 0.0
    detail: Motion | None = None
    placement: Placement | None = None

    def cut(self, kept: slice, context_seconds: float) -> tuple["CanonicalClip", slice]:
        """The clip for just the original's `kept` frames, and the slice of canonical frames that it covers."""
        frames, context = self.frames[kept], round(context_seconds * self.motion.fps)
        window = slice(max(int(frames[0]) - context, 0), int(np.ceil(frames[-1])) + context + 1)
        return replace(
            self,
            original=self.original[kept],
            motion=self.motion[window],
            frames=frames - window.start,
            times=self.times[window] - kept.start,
            detail=self.detail and self.detail[kept],
        ), window

    @property
    def slowdowns(self) -> np.ndarray:
        """How many times slower than the physics each of the original's frames plays."""
        rate = self.original.fps * self.original.skeleton.size**0.5
        return self.motion.fps / (rate * np.gradient(self.frames))

    def to_original_span(self, start: int, stop: int) -> tuple[int, int]:
        """The original's first and last frame, for the canonical frames from `start` up to `stop`."""
        first, last = self.times[[start, stop - 1]].round().clip(0, len(self.original) - 1).astype(int).tolist()
        return first, last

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
            if self.detail:
                coarse = sample_motion(self.motion, self.frames, self.original.fps)
                solved = blend_difference(solved, coarse, self.detail, np.ones(len(solved)))
        return replace(
            self.original, rotations=solved.turned(placement.turn).rotations, root=placement.to_world(solved.root)
        )


def canonicalise(
    original: Motion,
    floor_height: float = 0.0,
    fixed: bool = False,
    slowdowns: np.ndarray | float = 1.0,
    is_sound: bool = False,
) -> CanonicalClip:
    """The canonical clip runs in real time, so `slowdowns` (T,) shorten it. Its heights are above `floor_height`.

    With `fixed`, the clip's placement in the world is decided now, and not by the result's first frame.
    """
    start, heading = original.root[0] * [1, 1, 0], _align_heading(original.rotations[0, 0], Y_UP_TO_Z_UP)
    adult = resize_motion(original.shifted(-start - [0, 0, floor_height]).turned(heading), 1 / original.skeleton.size)
    rates, numbers = adult.fps * np.broadcast_to(slowdowns, len(adult)), np.arange(len(adult), dtype=float)
    adult = replace(adult, fps=float(rates.max()))
    clip = CanonicalClip(original, adult, numbers, numbers, floor_height)
    if np.ptp(rates) or not NATIVE_FPS_RANGE[0] <= adult.fps <= NATIVE_FPS_RANGE[1]:
        seconds = np.append(0, np.cumsum(1 / rates[1:]))
        count = max(round(seconds[-1] * NATIVE_FPS) + 1, FEWEST_FRAMES)
        fps = (count - 1) / seconds[-1]
        times = np.interp(np.arange(count) / fps, seconds, numbers)
        # Fast jitter would alias into a slow wobble. A sound clip has none, and gets its fast movement back afterwards.
        steady = smooth_motion(adult) if adult.fps > NATIVE_FPS and not is_sound else adult
        detail = adult if is_sound else None
        clip = CanonicalClip(original, sample_motion(steady, times, fps), seconds * fps, times, floor_height, detail)
    return clip.fix_placement(clip.motion) if fixed else clip
