"""The corpus, cleaned and labelled for the contact network."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...core.motion.motion import Motion
from ...core.runs import find_runs
from ...core.scene.body import Body
from ...restore.contacts.parts import BALLS, HANDS, HEELS, PART_NAMES
from ..data.contact_labels import LabelledMotion, label_flight, label_on_floor
from ..data.corpus import CorpusClip, read_whole_corpus, scale_to_adult
from ..data.support_labels import label_supports
from ..data.windows import GLITCH_DISTANCE, measure_kinks

_SWIMMING = re.compile(r"swim|stroke|butterfly|free style|tread water", re.IGNORECASE)
_MOVING_LOAD = re.compile(r"(push|pull|drag).*(heavy|object)|pulls", re.IGNORECASE)
"""These hands bear on something that moves, so stillness cannot find them."""
_SITTING = re.compile(r"\bsit|piano|drums", re.IGNORECASE)
_UNLABELLED = re.compile(r"moonwalk", re.IGNORECASE)
"""The rules take this gliding sole for a lifted one."""
_FEWEST_FRAMES = 20
_MOST_UNEXPLAINED = 0.3
"""A clip is dropped if the rules find neither support nor flight in this share of it."""


class ContactClip(NamedTuple):
    """`setting` is "floor", "props" or "water". A `rough` clip was retargeted from a low frame rate."""

    name: str
    labelled: LabelledMotion
    setting: str
    rough: bool = False
    held_out: bool = False


def read_contact_clips(corpus: Path) -> list[ContactClip]:
    """The clips of `corpus` and of the indexed folders in it."""
    return [each for clip in read_whole_corpus(corpus) for each in label_clip(clip)]


def label_clip(clip: CorpusClip) -> list[ContactClip]:
    """The parts of `clip` that can be labelled. A rough clip is cut at its glitches and put on the floor."""
    if len(clip.motion) < _FEWEST_FRAMES or _UNLABELLED.search(clip.description):
        return []
    motion, rough = scale_to_adult(clip.motion), clip.rough
    if rough and not clip.props:
        motion = motion.shifted(np.array([0, 0, -np.median(_measure_clearance(motion))]))
    setting, labelled = _choose_rule(motion, clip)
    if np.isnan(labelled.flight).mean() > _MOST_UNEXPLAINED:
        return []
    if _MOVING_LOAD.search(clip.description):
        labelled.contact[:, HANDS] = np.where(labelled.contact[:, HANDS] > 0.5, labelled.contact[:, HANDS], np.nan)
    sound = np.ones(len(motion), bool)
    if rough:
        labelled.contact[:, HEELS + BALLS] = np.nan  # the retargeted feet's pitch is unreliable
        sound = maximum_filter1d(measure_kinks(motion.in_world()[0]), 5) < GLITCH_DISTANCE
    return [
        ContactClip(clip.name, labelled.cut(start, stop), setting, rough, clip.held_out)
        for start, stop in find_runs(sound)
        if stop - start >= _FEWEST_FRAMES
    ]


def _choose_rule(motion: Motion, clip: CorpusClip) -> tuple[str, LabelledMotion]:
    """The index's `props` column is only a hint, so the motion has a say."""
    if clip.props and _SWIMMING.search(clip.description):
        prone = np.median(motion.rotations[:, 0, 2, 1]) < 0.6
        if prone or "tread" in clip.description:  # the others mime it on their feet
            contact, flight = np.zeros((len(motion), len(PART_NAMES))), np.zeros(len(motion))
            upright = (motion.rotations[:, 0, 2, 1] > 0.6) & prone  # getting on and off the bench
            contact[upright], flight[upright] = np.nan, np.nan
            return "water", LabelledMotion(motion, contact, flight)
    raised = (_measure_clearance(motion) > 0.1) & ~label_flight(motion)
    sits = bool(_SITTING.search(clip.description))
    if clip.props or raised.mean() > 0.03 or sits:
        return "props", label_supports(motion, sits)
    return "floor", label_on_floor(motion)


def _measure_clearance(motion: Motion) -> np.ndarray:
    body = Body(motion.skeleton)
    return body.heights(body.points(motion)).min(1)
