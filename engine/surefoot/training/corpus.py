"""The studio clips that models learn from."""

import csv
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..core.formats import load
from ..core.motion.motion import Motion
from ..core.motion.skeleton import JOINT, JOINT_NAMES, Skeleton

HELD_OUT_PERFORMERS = frozenset({"cmu_02", "cmu_06", "cmu_13", "cmu_35", "cmu_49", "cmu_140"})
_OTHER_SIDE = {"left": "right", "right": "left"}
_MIRRORED_JOINTS = [JOINT[re.sub("left|right", lambda side: _OTHER_SIDE[side[0]], name)] for name in JOINT_NAMES]


@dataclass(frozen=True)
class CorpusClip:
    name: str
    motion: Motion

    @property
    def held_out(self) -> bool:
        return "_".join(self.name.split("_")[:2]) in HELD_OUT_PERFORMERS


def read_corpus(folder: Path) -> list[CorpusClip]:
    """The clips that the folder's INDEX.tsv lists, less those that use props."""
    with (folder / "INDEX.tsv").open(encoding="utf-8", newline="") as index:
        rows = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [CorpusClip(row["clip"], load(folder / f"{row['clip']}.npz")) for row in rows if row["props"] == "0"]


def mirrored(motion: Motion) -> Motion:
    """Left and right exchanged."""
    flip = np.array([-1.0, 1.0, 1.0])
    return replace(
        motion,
        rotations=motion.rotations[:, _MIRRORED_JOINTS] * np.outer(flip, flip),
        root=motion.root * flip,
        skeleton=Skeleton(motion.skeleton.joints[_MIRRORED_JOINTS] * flip),
        extra_poses=None,
    )
