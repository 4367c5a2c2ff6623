"""Degraded windows of the corpus, with their true contacts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.motion.mirror import mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly, sample_motion
from ...core.runs import find_runs
from ...core.scene.body import Body
from ...restore.canonical import resize_motion
from ...restore.contacts.features import NETWORK_FPS, compute_contact_features
from ...restore.contacts.network import REACH
from ...restore.contacts.parts import OTHER_PARTS
from ..augmentation.acrobatics import add_flip, add_roll
from ..augmentation.capture_errors import add_capture_errors
from ..data.contact_labels import label_contacts, label_flight
from ..data.corpus import CorpusClip

WINDOW = 64
_TUMBLE_SHARE = 0.14
_HOLD_SHARE = 0.07


class ContactExample(NamedTuple):
    """Features cover `REACH` more frames at each end than labels do."""

    whole: np.ndarray
    parts: np.ndarray
    contact: np.ndarray
    flight: np.ndarray


class _LabelledClip(NamedTuple):
    motion: Motion
    contact: np.ndarray
    flight: np.ndarray


def draw_examples(clips: list[CorpusClip], random: np.random.Generator) -> Iterator[ContactExample]:
    """Without end. Flight and floor work are rare in the corpus, so they are drawn more often."""
    sources = [_labelled(motion) for clip in clips for motion in (clip.motion, mirror_motion(clip.motion))]
    sources = [source for source in sources if _on_the_floor(source)]
    places = [(index, frame) for index, source in enumerate(sources) for frame in range(len(source.motion))]
    cumulative = np.cumsum(np.concatenate([_interest(source) for source in sources]))
    jumps = [
        (source, start - 1, stop)
        for source in sources
        for start, stop in find_runs(source.flight)
        if stop - start >= 8 and start > 0 and stop < len(source.motion)
    ]
    while True:
        if random.random() < _TUMBLE_SHARE:
            source, take_off, landing = jumps[random.integers(len(jumps))]
            first = max(take_off - 2 * WINDOW, 0)
            tumble = add_flip if random.random() < 0.6 else add_roll
            motion = tumble(source.motion[first : landing + WINDOW], take_off - first, landing - first, random)
            yield _example(_labelled(motion), take_off - first + 12, random)
        else:
            index, frame = places[np.searchsorted(cumulative, random.uniform(0, cumulative[-1]))]
            yield _example(sources[index], frame, random)


def _labelled(motion: Motion) -> _LabelledClip:
    motion = resize_motion(motion, 1 / motion.skeleton.size)
    flight = label_flight(motion)
    return _LabelledClip(motion, label_contacts(motion, flight), flight)


def _on_the_floor(source: _LabelledClip) -> bool:
    """False for a clip that stands on something, whatever its description says."""
    body = Body(source.motion.skeleton)
    raised = (body.heights(body.points(source.motion)).min(1) > 0.1) & ~source.flight
    return bool(raised.mean() < 0.03)


def _interest(source: _LabelledClip) -> np.ndarray:
    """(T,) how often each frame is drawn."""
    feet_change = np.abs(np.gradient(source.contact[:, :2], axis=0)).sum(1)
    upside_down = source.motion.rotations[:, 0, 2, 1] < -0.2
    floor_work = source.contact[:, OTHER_PARTS].max(1) > 0.5
    return 0.5 + 3 * feet_change + 6 * source.flight + 4 * floor_work + 25 * upside_down


def _example(source: _LabelledClip, middle: int, random: np.random.Generator) -> ContactExample:
    pace = np.exp(random.normal(0, 0.12)) * source.motion.fps / NETWORK_FPS
    pace *= -1 if random.random() < 0.1 else 1  # played backwards, a motion still obeys the same laws
    if random.random() < _HOLD_SHARE and not source.flight[max(middle - 40, 0) : middle + 40].any():
        pace *= random.uniform(0.02, 0.4)  # a raised foot that keeps still is rare in the corpus, and not planted
    last = len(source.motion) - 1
    frames = middle + pace * (np.arange(WINDOW + 2 * REACH) - WINDOW / 2 - REACH + random.uniform(-20, 20))
    frames -= max(frames.max() - REACH * abs(pace) - last, 0)
    frames -= min(frames.min() + REACH * abs(pace), 0)
    inside = np.flatnonzero((frames >= 0) & (frames <= last))
    frames, first = frames[inside], max(int(frames[inside].min()) - 1, 0)

    motion = sample_motion(source.motion[first : int(frames.max()) + 3], frames - first, NETWORK_FPS)
    flight = sample_linearly(source.flight.astype(float), frames)
    whole, parts = compute_contact_features(add_capture_errors(motion, flight > 0.5, random))
    rows = np.clip(np.arange(WINDOW + 2 * REACH) - inside[0], 0, len(inside) - 1)
    labelled = rows[REACH:-REACH]
    return ContactExample(whole[rows], parts[rows], sample_linearly(source.contact, frames)[labelled], flight[labelled])
