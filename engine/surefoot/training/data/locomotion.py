"""The corpus's standing, walking and running, restored so that contacts and forces are exact."""

import re
from dataclasses import replace
from pathlib import Path

from ...core.formats import load, save
from ...restore.pipeline import restore
from .corpus import CorpusClip

_LOCOMOTION = re.compile(r"^(slow|normal)? ?walk|^run|^jog|^stand|^sway|^look|wait|step", re.IGNORECASE)
_OTHER_MOVES = re.compile(r"jump|leap|hop|skip|lie|crouch|duck|box|roll|dive|wound|weird", re.IGNORECASE)
MAX_FRAMES = 330
"""Only so much of each clip is restored."""


def load_locomotion(clips: list[CorpusClip], cache: Path) -> list[CorpusClip]:
    """The `clips` described as locomotion, restored. Restoring is slow, so results are kept in the folder `cache`."""
    restored = []
    for clip in clips:
        if _LOCOMOTION.search(clip.description) and not _OTHER_MOVES.search(clip.description):
            path = cache / f"{clip.name}.npz"
            if not path.exists():
                save(restore(clip.motion[:MAX_FRAMES]).motion, path)
            restored.append(replace(clip, motion=load(path)))
    return restored
