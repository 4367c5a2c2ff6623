"""Chooses a result's keys: one on every frame or only a few, over the whole clip or only a range of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..core.motion.motion import Motion
from ..rig.animation.curves import CurveChannel, Keys
from ..rig.animation.drafts import DraftBlocks, run_with_drafts
from ..rig.reading import RigReading
from ..rig.sampling import PoseSamples
from ..steps import Steps, map_chunks, report_as, scale_progress
from .clip import ArmatureClip
from .records import RESTORED
from .results import draft_result, fill_draft
from .splicing import EASE_FRAMES, align_rotations, ease_channels, splice_keys
from .thinning import THINNING, thin_keys


@dataclass(frozen=True)
class BakeRequest:
    """A `motion` to key on the scene's `frames`. `reading` holds the clip's samples of those frames.

    rows: the only frames in which the motion differs from the clip, counted from the first. None means all.
    tolerance: how far sparse keys may be off, in metres. None keys every frame.
    repeats: the last frame repeats the first, and the curves are to cycle.
    key_rows: for a hand-keyed clip, the row in `motion` of each row that the animator keyed.
    attached_rows: the same for the keys of fingers and face alone, in a clip that has waited.
    """

    clip: ArmatureClip
    reading: RigReading
    frames: range
    motion: Motion
    rows: range | None = None
    tolerance: float | None = None
    repeats: bool = False
    key_rows: Mapping[int, int] = field(default_factory=dict)
    attached_rows: Mapping[int, int] = field(default_factory=dict)

    @property
    def exact_rows(self) -> range:
        """The rows in which the new keys alone decide the pose: all but those that blend with the clip."""
        if not self.rows or len(self.rows) == len(self.frames):
            return range(len(self.frames))
        return self.rows[EASE_FRAMES:-EASE_FRAMES]


def select_keys(request: BakeRequest, keys: Keys) -> Steps[Keys]:
    """Thins and splices `keys`, which have a value for each frame, as the request asks."""
    frames, rows = request.frames, request.rows or range(len(request.frames))
    if len(rows) == len(frames):
        return (yield from _thin_if_asked(request, keys, rows))
    played = yield from scale_progress(request.clip.sample(frames, list(keys)), 1, 1)
    source = dict(zip(keys, played.channels.T, strict=True))
    keys = align_rotations(keys, source, rows.start - 1 if rows.start else rows.stop)
    if controls := request.reading.rig.controls:  # FK has no stretch, so a switch in one frame would pop
        keys = ease_channels(keys, source, [CurveChannel(path, 0) for path in controls.ik_switches], rows, len(frames))
    inside = {channel: values[rows] for channel, values in keys.items()}
    inside = yield from _thin_if_asked(request, inside, rows)
    return (yield from splice_keys(keys, inside, source, request.clip, frames, rows))


def _thin_if_asked(request: BakeRequest, keys: Keys, rows: range) -> Steps[Keys]:
    if not request.tolerance or len(rows) < 2:
        return keys
    frames, play = request.frames[rows.start : rows.stop], partial(_play, request, rows)
    poses = [row - rows.start for row in request.key_rows.values() if row in rows]
    return (yield from thin_keys(keys, frames, request.reading, request.tolerance, play, poses))


def _play(request: BakeRequest, rows: range, keys: Keys, some: np.ndarray) -> Steps[np.ndarray]:
    """Plays `keys`, which cover `rows`, at the indices `some` (n,).

    Returns the body bones (n, B, 4, 4) in the motion's world.
    """
    clip, reading, frames = request.clip, request.reading, request.frames[rows.start : rows.stop]
    times = frames.start + some

    def play(drafts: DraftBlocks) -> Steps[PoseSamples]:
        with clip.make_copy() as copy:
            trial = draft_result(copy, RESTORED, keys, drafts)
        yield from fill_draft(
            trial, frames, {channel: _select_neighbouring_keys(values, times) for channel, values in keys.items()}
        )
        return (yield from clip.sample(times.tolist(), trial=trial))

    yield THINNING._replace(long=True)
    poses = (yield from report_as(THINNING, run_with_drafts(play))).poses
    to_world, bones = reading.to_world[rows.start + some, None], reading.rig.body_bones
    return np.concatenate((yield from map_chunks(THINNING, len(some), lambda few: to_world[few] @ poses[few, bones])))


def _select_neighbouring_keys(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Keeps only the keyframes on either side of each of `times`. Values for each frame are returned as they are."""
    if not values.dtype.names:
        return values
    after, wanted = np.searchsorted(values["co"][:, 0], times), np.zeros(len(values) + 1, bool)
    wanted[after] = wanted[after - 1] = True
    return values[wanted[:-1]]
