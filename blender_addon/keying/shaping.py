"""Which keys a result gets: one on every frame or only a few, over the whole clip or only a range of it."""

from dataclasses import dataclass
from functools import partial

import bpy
import numpy as np

from ..clip import Clip
from ..core.motion.motion import Motion
from ..rig.reading import Reading
from ..rig.sampling import sample
from ..steps import Steps, scaled
from ..takes.curves import Channel, Keys
from ..takes.records import RESTORED
from ..takes.results import new_result, show_result
from .splicing import EASE_FRAMES, aligned, eased_over, spliced
from .thinning import THINNING, thinned

_LEAST_SLICE, _MOST_SLICES = 256, 16
"""Frames, and a count. Each slice copies the source action, so more of them would make long clips quadratic."""


@dataclass(frozen=True)
class Performance:
    """A `motion` for the scene's `frames`. `reading` holds the clip's samples of those same frames.

    rows: the only frames in which it differs from the clip, counted from the first. None stands for all.
    tolerance: metres that sparse keys may be off. None keys every frame.
    repeats: the last frame is the first again, and the keys are to cycle.
    """

    clip: Clip
    reading: Reading
    frames: range
    motion: Motion
    rows: range | None = None
    tolerance: float | None = None
    repeats: bool = False

    @property
    def exact_rows(self) -> range:
        """Those in which its keys alone decide the pose."""
        if not self.rows or len(self.rows) == len(self.frames):
            return range(len(self.frames))
        return self.rows[EASE_FRAMES:-EASE_FRAMES]


def shaped(performance: Performance, keys: Keys) -> Steps[Keys]:
    """`keys` have a value for each frame."""
    frames, rows = performance.frames, performance.rows or range(len(performance.frames))
    if len(rows) == len(frames):
        return (yield from _thinned_if_asked(performance, keys, rows))
    played = yield from scaled(performance.clip.sample(frames, list(keys)), 1, 1)
    source = dict(zip(keys, played.channels.T, strict=True))
    keys = aligned(keys, source, rows.start - 1 if rows.start else rows.stop)
    if controls := performance.reading.rig.controls:  # FK has no stretch, so a switch in one frame would pop
        keys = eased_over(keys, source, [Channel(path, 0) for path in controls.ik_switches], rows, len(frames))
    inside = {channel: values[rows] for channel, values in keys.items()}
    inside = yield from _thinned_if_asked(performance, inside, rows)
    with performance.clip.twin() as twin:
        return spliced(keys, inside, source, twin, frames, rows)


def _thinned_if_asked(performance: Performance, keys: Keys, rows: range) -> Steps[Keys]:
    if not performance.tolerance or len(rows) < 2:
        return keys
    frames, play = performance.frames[rows.start : rows.stop], partial(_play, performance, rows)
    return (yield from thinned(keys, frames, performance.reading, performance.tolerance, play))


def _play(performance: Performance, rows: range, keys: Keys, some: np.ndarray) -> Steps[np.ndarray]:
    """The body bones (n, B, 4, 4) in the motion's world, at `some` (n,) of the `rows` that `keys` are for."""
    clip, reading, poses = performance.clip, performance.reading, []
    frames, size = performance.frames[rows.start : rows.stop], max(_LEAST_SLICE, len(rows) // _MOST_SLICES)
    for start in range(0, len(some), size):
        yield THINNING
        wanted = [frames[row] for row in some[start : start + size]]
        window = range(wanted[0], wanted[-1] + 1)
        near = {channel: _around(values, frames, window) for channel, values in keys.items()}
        with clip.twin() as twin:
            clip.check_rig_unchanged(twin)
            show_result(twin, trial := new_result(twin, RESTORED, "trial", window, near))
            try:
                played = sample(twin, clip.scene, reading.rig, wanted)
            finally:
                bpy.data.actions.remove(trial)
        poses.append(played.poses[:, reading.rig.body_bones])
    return reading.to_world[rows.start + some, None] @ np.concatenate(poses)


def _around(values: np.ndarray, frames: range, window: range) -> np.ndarray:
    """Of a value for each of `frames`, or of keyframes, those that decide the `window`."""
    if not values.dtype.names:
        return values[window.start - frames.start : window.stop - frames.start]
    first, last = np.searchsorted(values["co"][:, 0], (window[0], window[-1]))
    return values[max(first - 1, 0) : last + 1]
