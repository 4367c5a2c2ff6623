"""The corpus's standing, walking and running, restored so that its contacts and forces are exact."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...core.formats import load, save
from ...restore.pipeline import restore
from .corpus import CorpusClip, read_corpus

_WANTED = re.compile(r"^(slow|normal)? ?walk|^run|^jog|^stand|^sway|^look|wait|step", re.IGNORECASE)
_UNWANTED = re.compile(r"jump|leap|hop|skip|lie|crouch|duck|box|roll|dive|wound|weird", re.IGNORECASE)
LONGEST_FRAMES = 330


def load_locomotion(corpus: Path, cache: Path) -> Iterator[CorpusClip]:
    """Restoring is slow, so the results are kept in the folder `cache`."""
    cache.mkdir(parents=True, exist_ok=True)
    rows = [line.split("\t") for line in (corpus / "INDEX.tsv").read_text(encoding="utf-8").splitlines()]
    wanted = {row[0] for row in rows if _WANTED.search(row[-1]) and not _UNWANTED.search(row[-1])}
    for clip in read_corpus(corpus):
        if clip.name in wanted:
            path = cache / f"{clip.name}.npz"
            if not path.exists():
                save(restore(clip.motion[:LONGEST_FRAMES]).motion, path)
            yield CorpusClip(clip.name, load(path))
