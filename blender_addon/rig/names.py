"""Which bone is which SMPL joint."""

import re
from collections.abc import Iterable

from ..core.errors import SurefootError
from ..core.motion.skeleton import JOINT_NAMES

# A namespace ("take1:") or the original SMPL FBX's prefix.
_PREFIX = re.compile(r"^(.*:)?([mf]_avg_)?")
_SIDES = {"l": "left", "r": "right"}
# PHC and its kin. Their "Spine" is the second of three.
_OTHER_NAMES = {
    "spine1": "torso",
    "spine2": "spine",
    "spine3": "chest",
    "left_foot": "left_toe",
    "right_foot": "right_toe",
    "left_collar": "left_thorax",
    "right_collar": "right_thorax",
}


def _plain(bone_name: str) -> str:
    side, separator, rest = _PREFIX.sub("", bone_name.lower()).partition("_")
    return _SIDES.get(side, side) + separator + rest


def find_joint_bones(bone_names: Iterable[str]) -> list[str]:
    """The bone of each of the 22 joints, in SMPL's order."""
    named: dict[str, list[str]] = {}
    for name in bone_names:
        named.setdefault(_plain(name), []).append(name)
    found = {joint: named.get(joint) or named.get(_OTHER_NAMES.get(joint, joint), []) for joint in JOINT_NAMES}

    missing = [joint for joint, bones in found.items() if not bones]
    if missing:
        raise SurefootError(f"The armature has no bone for {', '.join(missing)}. Give its bones these SMPL names.")
    for joint, bones in found.items():
        if len(bones) > 1:
            raise SurefootError(f"Bones {' and '.join(bones)} both stand for {joint}. Rename all but one.")
    return [bones[0] for bones in found.values()]
