"""Windows of the corpus with capture errors added, and their true contacts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.errors import SurefootError
from ...core.motion.mirror import mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS, sample_linearly, sample_motion
from ...core.runs import find_runs
from ...core.scene.body import Body
from ...restore.contacts.features import compute_contact_features
from ...restore.contacts.network import REACH
from ...restore.contacts.parts import OTHER_PARTS
from ..augmentation.acrobatics import add_flip_or_roll
from ..augmentation.capture_errors import add_capture_errors
from ..data.contact_labels import label_contacts, label_flight
from ..data.corpus import scale_to_adult
from .config import ContactNetworkConfig


class ContactExample(NamedTuple):
    """The features, `whole` and `parts`, cover `REACH` more frames at each end than the labels do."""

    whole: np.ndarray
    parts: np.ndarray
    contact: np.ndarray
    flight: np.ndarray


class _LabelledClip(NamedTuple):
    motion: Motion
    contact: np.ndarray
    flight: np.ndarray


def draw_examples(
    motions: list[Motion], config: ContactNetworkConfig, random: np.random.Generator
) -> Iterator[ContactExample]:
    """An endless stream of examples from `motions` and their mirror images."""
    clips = [_label_clip(each) for motion in motions for each in (motion, mirror_motion(motion))]
    clips = [clip for clip in clips if _is_on_floor(clip)]
    if not clips:
        raise SurefootError("No clip stays on the floor. Give clips of a body on a flat floor at height 0.")
    places = [(clip, frame) for clip in clips for frame in range(len(clip.motion))]
    cumulative_weights = np.cumsum(np.concatenate([_weigh_frames(clip) for clip in clips]))
    jumps = [
        (clip, start - 1, stop)
        for clip in clips
        for start, stop in find_runs(clip.flight)
        if stop - start >= 8 and start > 0 and stop < len(clip.motion)
    ]
    while True:
        if jumps and random.random() < config.acrobatics_share:
            clip, take_off, landing = jumps[random.integers(len(jumps))]
            first = max(take_off - 2 * config.window_frames, 0)
            around_jump = clip.motion[first : landing + config.window_frames]
            clip = _label_clip(add_flip_or_roll(around_jump, take_off - first, landing - first, random))
            middle = take_off - first + 12
        else:
            clip, middle = places[np.searchsorted(cumulative_weights, random.uniform(0, cumulative_weights[-1]))]
        yield _cut_example(clip, middle, config, random)


def _label_clip(motion: Motion) -> _LabelledClip:
    motion = scale_to_adult(motion)
    flight = label_flight(motion)
    return _LabelledClip(motion, label_contacts(motion, flight), flight)


def _is_on_floor(clip: _LabelledClip) -> bool:
    """False for a clip that stands on a prop, which the corpus's index does not always say."""
    body = Body(clip.motion.skeleton)
    raised = (body.heights(body.points(clip.motion)).min(1) > 0.1) & ~clip.flight
    return bool(raised.mean() < 0.03)


def _weigh_frames(clip: _LabelledClip) -> np.ndarray:
    """(T,) how often each frame is drawn. Footfalls, flight, floor work and inverted poses are rare, so weigh more."""
    feet_change = np.abs(np.gradient(clip.contact[:, :2], axis=0)).sum(1)
    upside_down = clip.motion.rotations[:, 0, 2, 1] < -0.2
    floor_work = clip.contact[:, OTHER_PARTS].max(1) > 0.5
    return 0.5 + 3 * feet_change + 6 * clip.flight + 4 * floor_work + 25 * upside_down


def _cut_example(
    clip: _LabelledClip, middle: int, config: ContactNetworkConfig, random: np.random.Generator
) -> ContactExample:
    """A window near the frame `middle`, at a random pace. Where it overruns the clip, the end frame is repeated."""
    pace = np.exp(random.normal(0, 0.12)) * clip.motion.fps / NATIVE_FPS
    pace *= -1 if random.random() < config.reversed_share else 1
    if random.random() < config.slowed_share and not clip.flight[max(middle - 40, 0) : middle + 40].any():
        pace *= random.uniform(0.02, 0.4)
    last, window = len(clip.motion) - 1, np.arange(config.window_frames + 2 * REACH)
    frames = middle + pace * (window - config.window_frames / 2 - REACH + random.uniform(-20, 20))
    frames -= max(frames.max() - REACH * abs(pace) - last, 0)
    frames -= min(frames.min() + REACH * abs(pace), 0)
    inside = np.flatnonzero((frames >= 0) & (frames <= last))
    frames, first = frames[inside], max(int(frames[inside].min()) - 1, 0)

    motion = sample_motion(clip.motion[first : int(frames.max()) + 3], frames - first, NATIVE_FPS)
    contact, flight = sample_linearly(clip.contact, frames), sample_linearly(clip.flight.astype(float), frames)
    whole, parts = compute_contact_features(add_capture_errors(motion, flight > 0.5, random))
    rows = np.clip(window - inside[0], 0, len(inside) - 1)
    labelled = rows[REACH:-REACH]
    return ContactExample(whole[rows], parts[rows], contact[labelled], flight[labelled])
