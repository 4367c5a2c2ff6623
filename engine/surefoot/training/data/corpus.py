"""The clips that models learn from, and which of them are held out."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import SurefootError
from ...core.formats import SUFFIXES, load
from ...core.motion.motion import Motion
from ...restore.canonical import resize_motion

HELD_OUT_PERFORMERS = frozenset({"cmu_02", "cmu_06", "cmu_13", "cmu_35", "cmu_49", "cmu_113", "cmu_126", "cmu_140"})
_LOW_RATE = re.compile(r"\b1\d fps source")


@dataclass(frozen=True)
class CorpusClip:
    """In the corpus, `name` is SOURCE_PERFORMER_TAKE, such as cmu_02_01."""

    name: str
    motion: Motion
    description: str = ""
    props: bool = False

    @property
    def performer(self) -> str:
        return "_".join(self.name.split("_")[:2])

    @property
    def held_out(self) -> bool:
        return self.performer in HELD_OUT_PERFORMERS

    @property
    def rough(self) -> bool:
        """Whether it was retargeted to a shared skeleton from a low frame rate."""
        return "Daz skeleton" in self.description


def read_corpus(
    folder: Path, props: bool = False, is_wanted: Callable[[dict[str, str]], bool] | None = None
) -> list[CorpusClip]:
    """The clips that the folder's INDEX.tsv lists, without those that use props unless `props` is set.

    `is_wanted` chooses among the index's rows before any is read. A folder with no index gives every capture file in
    it, and none of those is held out.
    """
    index = folder / "INDEX.tsv"
    if not index.is_file():
        files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
        if not files:
            raise SurefootError(f"{folder} holds no clips. Give a folder of {', '.join(SUFFIXES)} files.")
        return [CorpusClip(path.as_posix(), load(path)) for path in files]
    with index.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        if not {"clip", "props"} <= set(rows.fieldnames or ()):
            raise SurefootError(f"{index} needs the columns clip and props, separated by tabs.")
        listed = [row for row in rows if (props or row["props"] == "0") and (not is_wanted or is_wanted(row))]
    # The corpus is Z up. Left to guess, the reader may turn a swimmer over.
    return [
        CorpusClip(
            row["clip"], load(folder / f"{row['clip']}.npz", up="Z"), row.get("description", ""), row["props"] != "0"
        )
        for row in listed
    ]


def read_whole_corpus(folder: Path) -> list[CorpusClip]:
    """The clips of `folder` and of the indexed folders in it, with and without props."""
    folders = [folder, *(index.parent for index in sorted(folder.glob("*/INDEX.tsv")))]
    return [clip for each in folders for clip in read_corpus(each, props=True)]


def split_corpus(clips: list[CorpusClip]) -> tuple[list[Motion], list[Motion]]:
    """The motions to train on, and the held-out performers' motions. There must be some of each."""
    training = [clip.motion for clip in clips if not clip.held_out]
    held_out = [clip.motion for clip in clips if clip.held_out]
    if not training or not held_out:
        raise SurefootError(
            f"The corpus has {len(training)} clips for this recipe to train on and {len(held_out)} held out, and it "
            f"needs both. List clips in INDEX.tsv, some by {', '.join(sorted(HELD_OUT_PERFORMERS))}, and some not."
        )
    return training, held_out


def split_by_quality(clips: list[CorpusClip]) -> tuple[list[Motion], list[Motion], list[Motion]]:
    """The studio motions to train on, the rough ones, and the held-out performers' studio motions.

    Clips from 12 or 15 fps are left out, since they are mostly interpolation.
    """
    clips = [clip for clip in clips if not _LOW_RATE.search(clip.description)]
    studio, held_out = split_corpus([clip for clip in clips if not clip.rough])
    return studio, [clip.motion for clip in clips if clip.rough and not clip.held_out], held_out


def scale_to_adult(motion: Motion) -> Motion:
    """`motion` on a body of an average adult's size, which is the size that every model sees."""
    return resize_motion(motion, 1 / motion.skeleton.size)
