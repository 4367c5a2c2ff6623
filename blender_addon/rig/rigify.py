"""A rig that Rigify generated. Its ORG- bones are read, and its FK controls take the keys, so it stays editable."""

from collections.abc import Sequence
from dataclasses import dataclass

from bpy.types import Object, PoseBone

from ..core.motion.skeleton import JOINT
from ..core.rigs.names import LIMBS
from ..core.scene.body import SIDES

_BODY, _DEFORMING = "ORG-", "DEF-"
_TO_FK = {"IK_FK": 1.0, "FK_limb_follow": 0.0}
_NECK_FOLLOWS = {"neck_follow": 1.0, "head_follow": 1.0}


@dataclass(frozen=True)
class RigifyControls:
    """How to key a rig whose body bones are driven by constraints.

    following: (control, body bone). The control is moved by as much as the body bone has moved.
    snapped: (control, body bone). The control may have been unused, as FK is under IK, so it is put on the body bone.
    switches: (a custom property's path, the value that activates those controls).
    released: bones that are at rest on their parents once the switches are set.
    """

    following: tuple[tuple[str, str], ...]
    snapped: tuple[tuple[str, str], ...]
    switches: tuple[tuple[str, float], ...]
    released: tuple[str, ...]

    @property
    def ik_switches(self) -> list[str]:
        """The paths of the switches that blend a limb from IK to FK."""
        return [path for path, _ in self.switches if path.endswith('["IK_FK"]')]


def is_generated(armature: Object) -> bool:
    """Whether Rigify generated the armature and its constraints still drive it."""
    driven = (bone.name.startswith(_BODY) and bone.constraints for bone in armature.pose.bones)
    return "rig_id" in armature.data and any(driven)


def find_body_parents(armature: Object) -> dict[str, str | None]:
    """The body bones, and the parent that each had in the metarig."""
    bones, parents = armature.pose.bones, {}
    for bone in (bone for bone in bones if bone.name.startswith(_BODY)):
        deforming = bones.get(_DEFORMING + bone.name.removeprefix(_BODY))
        lineage = [bone.parent, deforming and deforming.parent, *bone.parent_recursive]
        parents[bone.name] = next(filter(None, (find_body_bone(link) for link in lineage if link)), None)
    return parents


def find_body_bone(bone: PoseBone) -> str | None:
    """The body bone that `bone` is, or deforms the mesh for."""
    name = _BODY + bone.name.removeprefix(_BODY).removeprefix(_DEFORMING)
    return name if bone.name.startswith((_BODY, _DEFORMING)) and name in bone.id_data.pose.bones else None


def name_control(body: str, suffix: str = "") -> str:
    """The name of the control for the body bone `body`."""
    stem, dot, rest = body.removeprefix(_BODY).partition(".")
    return stem + suffix + dot + rest


def find_controls(armature: Object, joints: Sequence[str | None], spine: Sequence[str]) -> RigifyControls | None:
    """The controls of Rigify's human rig, or None for another.

    `spine` are the body bones between the pelvis and the chest.
    """
    bones = armature.pose.bones
    at = {joint: bone for joint, index in JOINT.items() if (bone := joints[index])}
    following = [("torso", at["pelvis"]), (name_control(at["spine3"], "_fk"), at["spine3"]), ("head", at["head"])]
    following += [("tweak_" + name_control(bone, ""), bone) for bone in spine]
    following += [("neck", at["neck"])] if "neck" in at else []
    snapped, holders = [], {"torso": _NECK_FOLLOWS}
    released = [name for name in ("MCH-ROT-neck", "MCH-ROT-head") if name in bones]
    for side in SIDES:
        following += [(name_control(bone, ""), bone) for bone in filter(None, [at.get(f"{side}_collar")])]
        for limb in LIMBS:
            snapped += [(name_control(at[f"{side}_{part}"], "_fk"), at[f"{side}_{part}"]) for part in limb]
            holders[holder := name_control(at[f"{side}_{limb[0]}"], "_parent")] = _TO_FK
            released.append(f"MCH-{holder}")
        if toe := at.get(f"{side}_foot"):
            snapped.append((name_control(toe, "_fk" if name_control(toe, "_fk") in bones else ""), toe))
    if not all(name in bones for name in (*dict(following), *dict(snapped), *holders, *released)):
        return None
    switches = [
        (f'{bones[holder].path_from_id()}["{name}"]', value)
        for holder, values in holders.items()
        for name, value in values.items()
        if name in bones[holder]
    ]
    return RigifyControls(tuple(following), tuple(snapped), tuple(switches), tuple(released))
