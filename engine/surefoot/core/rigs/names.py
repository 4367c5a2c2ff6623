"""What a bone's name says: its side, and the part of the body that it stands for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
_JOINED_SIDE = re.compile(r"^(left|right)(?=.)")
_MAKERS_MARKS = {"mixamorig", "cc", "base", "j", "bip", "c", "def", "org", "m", "f", "avg", "x", "jnt", "bend"}
_PREFIX_SHARE = 0.6
"""The character's own name is in more than this share of its bones' names."""

LIMBS = (("hip", "knee", "ankle"), ("shoulder", "elbow", "wrist"))
PARTS = {
    "hip": {"thigh", "upleg", "upperleg", "legupper", "femur", "hip", "leg"},
    "knee": {"knee", "shin", "calf", "lowerleg", "lowleg", "leglower", "tibia", "leg"},
    "ankle": {"ankle", "foot"},
    "foot": {"toe", "toes", "toebase", "ball", "foot"},
    "collar": {"collar", "clavicle", "shoulder", "thorax"},
    "shoulder": {"upperarm", "uparm", "armupper", "arm", "shldr", "humerus", "shoulder"},
    "elbow": {"elbow", "forearm", "lowerarm", "lowarm", "armlower", "radius"},
    "wrist": {"wrist", "hand"},
    "pelvis": {"pelvis", "hips", "hip"},
    "neck": {"neck"},
    "head": {"head"},
    "backbone": {"spine", "neck"},
}
"""What rigs call each joint. Some words serve two, and the hierarchy then decides."""
_LEG_WORDS = PARTS["hip"] | PARTS["knee"] | PARTS["ankle"]


class BoneLabel(NamedTuple):
    """`side` is "left", "right" or empty. `part` has no numbers, separators or capitals."""

    side: str
    part: str


def _words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", name.rpartition(":")[2]).encode("ascii", "ignore").decode()
    return [word for found in _WORD.findall(plain) for word in _JOINED_SIDE.sub(r"\1 ", found.lower()).split()]


def _prefix_words(worded: list[list[str]]) -> set[str]:
    """The words that name the character: those in most of the names, a leg's among them.

    Frequency alone would not do: fingers put "Hand" in most of a Mixamo rig's names.
    """
    counts = Counter(word for words in worded for word in set(words))
    frequent = {word for word, count in counts.items() if count > _PREFIX_SHARE * len(worded)}
    on_legs = {word for words in worded if _LEG_WORDS & {*words, *map("".join, pairwise(words))} for word in words}
    return frequent & on_legs if on_legs else frequent


def label_bones(names: Sequence[str]) -> list[BoneLabel]:
    worded = [_words(name) for name in names]
    noise = _MAKERS_MARKS | _prefix_words(worded)
    return [
        BoneLabel(
            next((_SIDES[word] for word in words if word in _SIDES and word not in noise), ""),
            "".join(word for word in words if word not in _SIDES and word not in noise),
        )
        for words in worded
    ]
