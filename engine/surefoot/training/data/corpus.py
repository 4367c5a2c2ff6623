"""The studio clips that models learn from."""

import csv
from dataclasses import dataclass
from pathlib import Path

from ...core.formats import load
from ...core.motion.motion import Motion

HELD_OUT_PERFORMERS = frozenset({"cmu_02", "cmu_06", "cmu_13", "cmu_35", "cmu_49", "cmu_140"})


@dataclass(frozen=True)
class CorpusClip:
    name: str
    motion: Motion

    @property
    def held_out(self) -> bool:
        return "_".join(self.name.split("_")[:2]) in HELD_OUT_PERFORMERS


def read_corpus(folder: Path, props: bool = False) -> list[CorpusClip]:
    """The clips that the folder's INDEX.tsv lists. Those that use props are left out, unless `props`."""
    with (folder / "INDEX.tsv").open(encoding="utf-8", newline="") as index:
        rows = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [
        CorpusClip(row["clip"], load(folder / f"{row['clip']}.npz")) for row in rows if props or row["props"] == "0"
    ]
