"""The user's own choice of bones: `object.surefoot_bones`. A joint that is left empty is found automatically."""

from collections.abc import Sequence

from bpy.props import PointerProperty, StringProperty
from bpy.types import Object, PropertyGroup

from ..core.errors import SurefootError
from ..core.motion.skeleton import JOINT_NAMES
from ..ui.properties import OVERRIDABLE

_PARTS = {"hip": "thigh", "knee": "shin", "ankle": "foot", "foot": "toes", "shoulder": "upper arm"}
_PARTS |= {"elbow": "forearm", "wrist": "hand", "spine1": "lower spine", "spine2": "middle spine", "spine3": "chest"}
CHOOSE_BONES = "Choose its bones in Surefoot's Bones panel."


def format_bone(joint: str) -> str:
    """The animator's word for the bone that begins at `joint`, such as "Left Shin" for left_knee."""
    return " ".join(_PARTS.get(word, word) for word in joint.split("_")).title()


class SurefootBoneMap(PropertyGroup):
    __annotations__ = {
        joint: StringProperty(
            name=format_bone(joint),
            description=f"The bone that begins at {joint}. Leave it empty to have it found",
            **OVERRIDABLE,
        )
        for joint in JOINT_NAMES
    }


def read_chosen_bones(armature: Object, names: Sequence[str]) -> dict[str, int]:
    """For each joint that the user has chosen a bone for, that bone's index in `names`."""
    chosen = {joint: name for joint in JOINT_NAMES if (name := getattr(armature.surefoot_bones, joint))}
    for joint, name in chosen.items():
        if name not in names:
            raise SurefootError(
                f"{name} is chosen for {joint}, but is no bone of {armature.name}'s body. {CHOOSE_BONES}"
            )
    return {joint: names.index(name) for joint, name in chosen.items()}


def attach() -> None:
    Object.surefoot_bones = PointerProperty(type=SurefootBoneMap, **OVERRIDABLE)


def detach() -> None:
    del Object.surefoot_bones


CLASSES = (SurefootBoneMap,)
