"""Which bone is which joint. Names find the limbs and the head; the hierarchy then gives the trunk between them."""

from collections.abc import Mapping

from ..errors import SurefootError
from ..motion.skeleton import JOINT, JOINT_NAMES, PARENTS
from ..scene.body import SIDES
from .hierarchy import BoneHierarchy, BoneMap
from .names import LIMBS, PARTS, label_bones
from .trunk import find_trunk_bones

REQUIRED_JOINTS = (*(f"{side}_{part}" for limb in LIMBS for side in SIDES for part in limb), "head")
"""The pelvis and the chest are found from these, and a rig can do without the other joints."""

Found = dict[str, int | None]


class BoneMappingError(SurefootError):
    """The bones' names do not settle which is which joint."""


def find_joints(tree: BoneHierarchy, chosen: Mapping[str, int | None] | None = None) -> BoneMap:
    """`chosen` gives the bones of some joints, by the joints' names, and the rest are found."""
    found, rivals = guess_joints(tree, chosen or {})
    for joint, bones in rivals.items():
        raise BoneMappingError(f"Bones {' and '.join(tree.names[bone] for bone in bones[:2])} both stand for {joint}.")
    for joints in (REQUIRED_JOINTS, ("pelvis", "spine3")):
        if not (missing := [joint for joint in joints if found[JOINT[joint]] is None]):
            continue
        listed = ", ".join(missing[:3]) + (f" and {len(missing) - 3} more" if missing[3:] else "")
        raise BoneMappingError(f"The rig is not a biped, or its names are unknown: no bone was found for {listed}.")
    _check_order(tree, found)
    return found


def guess_joints(tree: BoneHierarchy, chosen: Mapping[str, int | None]) -> tuple[BoneMap, dict[str, list[int]]]:
    """As much of the map as can be told, and the joints that several bones stand for."""
    labels, rivals = label_bones(tree.names), {}
    found: Found = dict(chosen)

    def named(part: str, side: str = "") -> list[int]:
        if (joint := f"{side}_{part}".lstrip("_")) in chosen:
            return [bone for bone in (chosen[joint],) if bone is not None]
        return [bone for bone, label in enumerate(labels) if label.side == side and label.part in PARTS[part]]

    def above(bone: int | None, candidates: list[int]) -> int | None:
        """The nearest, or the first of several namesakes: the others are its twist bones."""
        links = [link for link in tree.ancestors(bone) if link in candidates] if bone is not None else []
        return min((link for link in links if labels[link].part == labels[links[0]].part), default=None)

    def settle(joint: str, candidates: list[int]) -> int | None:
        tops = [bone for bone in candidates if not set(tree.ancestors(bone)) & set(candidates)]
        if len(tops) > 1 and joint not in found:
            rivals[joint] = tops
        return found.setdefault(joint, tops[0] if len(tops) == 1 else None)

    for side in SIDES:
        for top, middle, end in LIMBS:
            attached = [bone for bone in named(end, side) if above(bone, named(middle, side)) is not None]
            bone = settle(f"{side}_{end}", attached or named(end, side)[:1])
            for part in (middle, top):
                alone = min(named(part, side), default=None)  # so that one missing bone does not lose the limb
                bone = found.setdefault(f"{side}_{part}", alone if bone is None else above(bone, named(part, side)))
        found.setdefault(f"{side}_collar", above(found[f"{side}_shoulder"], named("collar", side)))
        toes = [bone for bone in named("foot", side) if found[f"{side}_ankle"] in tree.ancestors(bone)]
        found.setdefault(f"{side}_foot", min(toes, default=None))

    arms = [bone for side in SIDES if (bone := found[f"{side}_shoulder"]) is not None]
    chest = tree.fork(*arms) if len(arms) == 2 else None
    on_chest = [bone for bone in range(len(labels)) if chest in tree.ancestors(bone)]
    heads = [bone for bone in named("head") if bone in on_chest] or named("head")
    # Rigify's head is the last bone of its spine.
    settle("head", heads or [bone for bone in named("backbone") if bone in on_chest][-1:])
    found = find_trunk_bones(tree, found, named("pelvis"), named("neck")) | found
    return tuple(found.get(joint) for joint in JOINT_NAMES), rivals


def _check_order(tree: BoneHierarchy, found: BoneMap) -> None:
    for joint, bone in enumerate(found):
        if bone is None:
            continue
        name, first = tree.names[bone], found.index(bone)
        if first != joint:
            raise BoneMappingError(f"The bone {name} stands for both {JOINT_NAMES[first]} and {JOINT_NAMES[joint]}.")
        parent = PARENTS[joint]
        while parent > 0 and found[parent] is None:
            parent = PARENTS[parent]
        # Many rigs hang the spine beside the pelvis, not from it.
        if parent > 0 and (carrier := found[parent]) is not None and carrier not in tree.ancestors(bone):
            raise BoneMappingError(
                f"The bone {name} ({JOINT_NAMES[joint]}) does not hang from {tree.names[carrier]} "
                f"({JOINT_NAMES[parent]})."
            )
