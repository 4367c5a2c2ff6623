"""The corpus's standing, walking and running, restored so that contacts and forces are exact."""

import re
from dataclasses import replace
from pathlib import Path

from ...core.formats import load, save
from ...core.motion.metrics import Metrics, measure
from ...restore.pipeline import restore
from .corpus import CorpusClip, read_corpus

_LOCOMOTION = re.compile(r"^(slow|normal)? ?walk|^run|^jog|^stand|^sway|^look|wait|step", re.IGNORECASE)
_OTHER_MOVES = re.compile(r"jump|leap|hop|skip|lie|crouch|duck|box|roll|dive|wound|weird", re.IGNORECASE)
_FOOTWORK = re.compile(
    r"^(normal|old man|strong man|gangly teen) (wait|walk)|^wait|^standing|^navigate - |^stumble|^drunk|advance|retreat"
    r"|^(block|jab)|toready|walk.*(sideway|backwards?$|crouched|knees bent|legs apart|stealth)|bouncy walk",
    re.IGNORECASE,
)
_NOT_UPRIGHT = re.compile(r"toes|pick up|mug|^crouch|^bow", re.IGNORECASE)
MAX_FRAMES = 330
"""Only so much of each clip is restored."""
MAX_SKATE_MM, MAX_UNEXPLAINED_BW = 1.5, 0.06
"""A clip of footwork that is worse than either once it is restored is dropped."""


def load_locomotion(clips: list[CorpusClip], cache: Path) -> list[CorpusClip]:
    """The `clips` described as locomotion, restored. Restoring is slow, so results are kept in the folder `cache`."""
    return [_load_restored(clip, cache) for clip in clips if _is_locomotion(clip.description)]


def load_footwork(corpus: Path, cache: Path) -> list[CorpusClip]:
    """Waiting, fighting stances, and sideways, crouched and unsteady walks, from `corpus` and its folder `more`.

    Those in `more` are rough and repetitive, so only the first clip with each description is used.
    """
    seen = set()

    def is_wanted(row: dict[str, str]) -> bool:
        description = row.get("description", "").split(" [")[0]
        is_new = description not in seen
        seen.add(description)
        return is_new and bool(_FOOTWORK.search(description)) and not _NOT_UPRIGHT.search(description)

    clips = [clip for clip in read_corpus(corpus, is_wanted=is_wanted) if not _is_locomotion(clip.description)]
    if (corpus / "more" / "INDEX.tsv").is_file():
        clips += read_corpus(corpus / "more", is_wanted=is_wanted)
    restored = [_load_restored(clip, cache) for clip in clips]
    return [clip for clip in restored if _is_sound(measure(clip.motion))]


def _is_locomotion(description: str) -> bool:
    return bool(_LOCOMOTION.search(description)) and not _OTHER_MOVES.search(description)


def _is_sound(metrics: Metrics) -> bool:
    return metrics.skate_mm < MAX_SKATE_MM and metrics.unexplained_bw < MAX_UNEXPLAINED_BW


def _load_restored(clip: CorpusClip, cache: Path) -> CorpusClip:
    path = cache / f"{clip.name}.npz"
    if not path.exists():
        save(restore(clip.motion[:MAX_FRAMES]).motion, path)
    return replace(clip, motion=load(path))
