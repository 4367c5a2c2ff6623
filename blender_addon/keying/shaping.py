"""Which keys a result gets: one on every frame or only a few, over the whole clip or only a range of it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..clip import Clip
from ..core.motion.motion import Motion
from ..rig.reading import Reading
from ..rig.sampling import Samples
from ..steps import Steps, in_pieces, scaled, shown_as
from ..takes.curves import Channel, Keys
from ..takes.drafts import Drafts, drafting
from ..takes.records import RESTORED
from ..takes.results import draft_result, fill
from .splicing import EASE_FRAMES, aligned, eased_over, spliced
from .thinning import THINNING, thinned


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
    return (yield from spliced(keys, inside, source, performance.clip, frames, rows))


def _thinned_if_asked(performance: Performance, keys: Keys, rows: range) -> Steps[Keys]:
    if not performance.tolerance or len(rows) < 2:
        return keys
    frames, play = performance.frames[rows.start : rows.stop], partial(_play, performance, rows)
    return (yield from thinned(keys, frames, performance.reading, performance.tolerance, play))


def _play(performance: Performance, rows: range, keys: Keys, some: np.ndarray) -> Steps[np.ndarray]:
    """The body bones (n, B, 4, 4) in the motion's world, at `some` (n,) of the `rows` that `keys` are for."""
    clip, reading, frames = performance.clip, performance.reading, performance.frames[rows.start : rows.stop]
    times = frames.start + some

    def play(drafts: Drafts) -> Steps[Samples]:
        with clip.twin() as twin:
            trial = draft_result(twin, RESTORED, keys, drafts)
        yield from fill(trial, frames, {channel: _deciding(values, times) for channel, values in keys.items()})
        return (yield from clip.sample(times.tolist(), trial=trial))

    yield THINNING._replace(long=True)
    poses = (yield from shown_as(THINNING, drafting(play))).poses
    to_world, bones = reading.to_world[rows.start + some, None], reading.rig.body_bones
    return np.concatenate((yield from in_pieces(THINNING, len(some), lambda few: to_world[few] @ poses[few, bones])))


def _deciding(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Of keyframes, those on either side of the `times`. A value for each frame stays as it is."""
    if not values.dtype.names:
        return values
    after, wanted = np.searchsorted(values["co"][:, 0], times), np.zeros(len(values) + 1, bool)
    wanted[after] = wanted[after - 1] = True
    return values[wanted[:-1]]
