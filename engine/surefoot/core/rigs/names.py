"""Parse a bone's name into a side and a part of the body."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
_JOINED_SIDE = re.compile(r"^(left|right)(?=.)")
_VENDOR_WORDS = {"mixamorig", "cc", "base", "j", "bip", "c", "def", "org", "m", "f", "avg", "x", "jnt", "bend"}
"""What tools add to the names of their bones, as in CC_Base_L_Thigh or m_avg_L_Hip."""
_PREFIX_SHARE = 0.6
"""A prefix, such as the character's name, is in more than this share of the bones' names."""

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
"""What rigs call each joint. Where a word can mean two joints, the hierarchy decides."""
_LEG_WORDS = PARTS["hip"] | PARTS["knee"] | PARTS["ankle"]


class BoneLabel(NamedTuple):
    """`side` is "left", "right" or empty. `part` is in lower case, without numbers or separators: "upleg"."""

    side: str
    part: str


def label_bones(names: Sequence[str]) -> list[BoneLabel]:
    """Label all the bones of a rig together, because a prefix shows only in the whole list."""
    split_names = [_split_words(name) for name in names]
    ignored = _VENDOR_WORDS | _find_prefix_words(split_names)
    return [
        BoneLabel(
            next((_SIDES[word] for word in words if word in _SIDES and word not in ignored), ""),
            "".join(word for word in words if word not in _SIDES and word not in ignored),
        )
        for words in split_names
    ]


def _split_words(name: str) -> list[str]:
    """Return the lower-case words of a name, without its namespace or accents."""
    plain = unicodedata.normalize("NFKD", name.rpartition(":")[2]).encode("ascii", "ignore").decode()
    return [word for found in _WORD.findall(plain) for word in _JOINED_SIDE.sub(r"\1 ", found.lower()).split()]


def _find_prefix_words(split_names: list[list[str]]) -> set[str]:
    """Return the words that are in most of the names, including that of a leg bone.

    Frequency alone is not enough: the fingers put "Hand" in most of a Mixamo rig's names.
    """
    counts = Counter(word for words in split_names for word in set(words))
    frequent = {word for word, count in counts.items() if count > _PREFIX_SHARE * len(split_names)}
    on_legs = {word for words in split_names if _LEG_WORDS & {*words, *map("".join, pairwise(words))} for word in words}
    return frequent & on_legs if on_legs else frequent
