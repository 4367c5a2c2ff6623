"""Find the bone for each joint. Names identify the limbs and the head, and the hierarchy then gives the trunk."""

from collections.abc import Mapping

from ..errors import SurefootError
from ..motion.skeleton import JOINT, JOINT_NAMES, PARENTS
from ..scene.body import SIDES
from .hierarchy import BoneHierarchy, BoneMap
from .names import LIMBS, PARTS, label_bones
from .trunk import find_trunk_bones

REQUIRED_JOINTS = (*(f"{side}_{part}" for limb in LIMBS for side in SIDES for part in limb), "head")
"""The pelvis and the chest are derived from these. A rig may lack any of the other joints."""


class BoneMappingError(SurefootError):
    """The bones' names and hierarchy do not determine which bone is which joint."""


def find_joints(hierarchy: BoneHierarchy, chosen: Mapping[str, int | None] | None = None) -> BoneMap:
    """Return a usable map, or raise a `BoneMappingError`. `chosen` fixes the bones of some joints, by joint name."""
    bones, conflicts = guess_joints(hierarchy, chosen or {})
    for joint, candidates in conflicts.items():
        listed = " and ".join(hierarchy.names[bone] for bone in candidates[:2])
        raise BoneMappingError(f"Bones {listed} both stand for {joint}.")
    for joints in (REQUIRED_JOINTS, ("pelvis", "spine3")):
        if missing := [joint for joint in joints if bones[JOINT[joint]] is None]:
            listed = ", ".join(missing[:3]) + (f" and {len(missing) - 3} more" if missing[3:] else "")
            raise BoneMappingError(f"The rig is not a biped, or its names are unknown: no bone was found for {listed}.")
    _check_parenting(hierarchy, bones)
    return bones


def guess_joints(hierarchy: BoneHierarchy, chosen: Mapping[str, int | None]) -> tuple[BoneMap, dict[str, list[int]]]:
    """Return as much of the map as can be found, and the candidates for each joint that several bones match."""
    labels, conflicts = label_bones(hierarchy.names), {}
    found = dict(chosen)

    def find_named(part: str, side: str = "") -> list[int]:
        if (joint := f"{side}_{part}".lstrip("_")) in chosen:
            return [bone for bone in (chosen[joint],) if bone is not None]
        return [bone for bone, label in enumerate(labels) if label.side == side and label.part in PARTS[part]]

    def find_ancestor(bone: int | None, candidates: list[int]) -> int | None:
        """Return the nearest ancestor among `candidates`. Of several with one label, the lower ones are twist bones."""
        links = [link for link in hierarchy.ancestors(bone) if link in candidates] if bone is not None else []
        return min((link for link in links if labels[link].part == labels[links[0]].part), default=None)

    def assign_topmost(joint: str, candidates: list[int]) -> int | None:
        """Assign the candidate that all the others descend from, or record a conflict."""
        topmost = [bone for bone in candidates if not set(hierarchy.ancestors(bone)) & set(candidates)]
        if len(topmost) > 1 and joint not in found:
            conflicts[joint] = topmost
        return found.setdefault(joint, topmost[0] if len(topmost) == 1 else None)

    for side in SIDES:
        for top, middle, end in LIMBS:
            # Work up from the hand or foot. One that hangs from no forearm or shin is likely an IK target.
            ends, middles = find_named(end, side), find_named(middle, side)
            attached = [bone for bone in ends if find_ancestor(bone, middles) is not None]
            bone = assign_topmost(f"{side}_{end}", attached or ends[:1])
            for part in (middle, top):
                candidates = find_named(part, side)
                # If the bone below is missing, go by the name alone, so that the rest of the limb is still found.
                guess = min(candidates, default=None) if bone is None else find_ancestor(bone, candidates)
                bone = found.setdefault(f"{side}_{part}", guess)
        found.setdefault(f"{side}_collar", find_ancestor(found[f"{side}_shoulder"], find_named("collar", side)))
        toes = [bone for bone in find_named("foot", side) if found[f"{side}_ankle"] in hierarchy.ancestors(bone)]
        found.setdefault(f"{side}_foot", min(toes, default=None))
    arms = [bone for side in SIDES if (bone := found[f"{side}_shoulder"]) is not None]
    chest = hierarchy.find_common_ancestor(*arms) if len(arms) == 2 else None
    on_chest = [bone for bone in range(len(labels)) if chest in hierarchy.ancestors(bone)]
    heads = [bone for bone in find_named("head") if bone in on_chest] or find_named("head")
    # Rigify's head is the last bone of its spine.
    assign_topmost("head", heads or [bone for bone in find_named("backbone") if bone in on_chest][-1:])
    found = find_trunk_bones(hierarchy, found, find_named("pelvis"), find_named("neck")) | found
    return tuple(found.get(joint) for joint in JOINT_NAMES), conflicts


def _check_parenting(hierarchy: BoneHierarchy, bones: BoneMap) -> None:
    """Each joint must have a bone of its own, which descends from the bone of the nearest mapped joint above it."""
    for joint, bone in enumerate(bones):
        if bone is None:
            continue
        name, first = hierarchy.names[bone], bones.index(bone)
        if first != joint:
            raise BoneMappingError(f"The bone {name} stands for both {JOINT_NAMES[first]} and {JOINT_NAMES[joint]}.")
        parent = PARENTS[joint]
        while parent > 0 and bones[parent] is None:
            parent = PARENTS[parent]
        # The pelvis is exempt: in many rigs the spine is its sibling, not its child.
        if parent > 0 and (parent_bone := bones[parent]) is not None and parent_bone not in hierarchy.ancestors(bone):
            raise BoneMappingError(
                f"The bone {name} ({JOINT_NAMES[joint]}) does not hang from {hierarchy.names[parent_bone]} "
                f"({JOINT_NAMES[parent]})."
            )
