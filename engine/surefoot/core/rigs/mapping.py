"""Find the bone for each joint.

Names propose the limbs and the head, and are believed if they make a sound body. Otherwise the rig's `shape` decides.
The hierarchy then gives the trunk.
"""

from collections.abc import Mapping

import numpy as np

from ..errors import SurefootError
from ..motion.mirror import swap_sides
from ..motion.skeleton import JOINT, JOINT_NAMES, PARENTS
from ..scene.body import SIDES
from .hierarchy import BoneHierarchy, BoneMap
from .limb_ends import adopt_bones, find_loose_end, find_middle_palm, find_toe, measure_facing
from .names import LIMBS, PARTS, BoneLabel, label_bones
from .settings import SHAPE_SETTINGS
from .shape import find_limbs_by_shape
from .trunk import find_trunk_bones

REQUIRED_JOINTS = (*(f"{side}_{part}" for limb in LIMBS for side in SIDES for part in limb[:2]), "head")
"""The pelvis and the chest are derived from these. A rig may lack any of the other joints."""
_LIMB_JOINTS = [[f"{side}_{part}" for part in limb] for limb in LIMBS for side in SIDES]
_Found = dict[str, int | None]


class BoneMappingError(SurefootError):
    """Neither the bones' names nor the rig's shape determine which bone is which joint."""


def find_joints(hierarchy: BoneHierarchy, chosen: Mapping[str, int | None] | None = None) -> BoneMap:
    """Return a usable map, or raise a `BoneMappingError`. `chosen` fixes the bones of some joints, by joint name."""
    bones, conflicts = guess_joints(hierarchy, chosen or {})
    for joint, candidates in conflicts.items():
        listed = " and ".join(hierarchy.names[bone] for bone in candidates[:2])
        raise BoneMappingError(f"Bones {listed} both stand for {joint}.")
    for joints in (REQUIRED_JOINTS, ("pelvis", "spine3")):
        if missing := [joint for joint in joints if bones[JOINT[joint]] is None]:
            listed = ", ".join(missing[:3]) + (f" and {len(missing) - 3} more" if missing[3:] else "")
            raise BoneMappingError(f"The rig is not a biped with two arms and a head: no bone was found for {listed}.")
    _check_parenting(hierarchy, bones)
    return bones


def guess_joints(hierarchy: BoneHierarchy, chosen: Mapping[str, int | None]) -> tuple[BoneMap, dict[str, list[int]]]:
    """Return as much of the map as can be found, and the candidates for each joint that several bones match."""
    labels = label_bones(hierarchy.names)
    found, conflicts = _find_limbs_by_name(hierarchy, labels, chosen)
    is_whole = not conflicts and all(found[joint] is not None for joint in REQUIRED_JOINTS)
    has_ends = all(found[limb[2]] is not None for limb in _LIMB_JOINTS)
    is_named = is_whole and _is_sound(hierarchy, found)
    if not (is_named and has_ends) and (shaped := find_limbs_by_shape(hierarchy, labels)):
        shaped = _orient(hierarchy, labels, _add_loose_ends(hierarchy, labels, shaped), is_named=False)
        if is_named:  # only the ends have unknown names
            for _, middle, end in _LIMB_JOINTS:
                twin = next((limb[2] for limb in _LIMB_JOINTS if shaped[limb[1]] == found[middle]), "")
                if found[end] is None:
                    found |= {
                        name: shaped.get(other) for name, other in zip(_with_toe(end), _with_toe(twin), strict=False)
                    }
        elif not _lacks_one_limb(found, shaped):
            found, conflicts, is_whole = shaped, {}, False
    if is_whole:
        found = _orient(hierarchy, labels, _add_loose_ends(hierarchy, labels, found), is_named=True, chosen=chosen)
    found |= chosen
    pelvises, necks = (
        [bone for bone, label in enumerate(labels) if is_whole and not label.side and label.part in PARTS[part]]
        for part in ("pelvis", "neck")
    )
    found = find_trunk_bones(hierarchy, found, pelvises, necks) | found
    return tuple(found.get(joint) for joint in JOINT_NAMES), conflicts


def _with_toe(end: str) -> list[str]:
    return [end, end.replace("ankle", "foot")] if end.endswith("ankle") else [end]


def _measure_limb(hierarchy: BoneHierarchy, found: _Found, limb: list[str]) -> np.ndarray:
    """The lengths of as many of the limb's two parts as have bones."""
    bones = [bone for joint in limb if (bone := found[joint]) is not None]
    return np.asarray(np.linalg.norm(np.diff(hierarchy.heads[bones], axis=0), axis=1))


def _is_sound(hierarchy: BoneHierarchy, found: _Found) -> bool:
    """Whether the limbs have a body's proportions and order. That holds in any rest pose."""
    lengths = [_measure_limb(hierarchy, found, limb) for limb in _LIMB_JOINTS]
    for pair in (np.concatenate(lengths[:2]), np.concatenate(lengths[2:])):
        if pair.min() > 0 and pair.max() > SHAPE_SETTINGS.max_ratio * pair.min():  # no length is refused by name, later
            return False
    hip, other_hip, shoulder, other_shoulder, head = (
        found[joint] or 0 for joint in (*(limb[0] for limb in _LIMB_JOINTS), "head")
    )
    chest = hierarchy.find_common_ancestor(shoulder, other_shoulder, head)
    below = [] if chest is None else hierarchy.list_subtree(chest)
    return bool(below) and hip not in below and other_hip not in below


def _lacks_one_limb(named: _Found, shaped: _Found) -> bool:
    """Whether names give three limbs, and the shape had to leave one of them out to find four."""
    middles = [named[limb[1]] for limb in _LIMB_JOINTS if all(named[joint] is not None for joint in limb[:2])]
    return len(middles) == len(_LIMB_JOINTS) - 1 and len(set(middles) - set(shaped.values())) == 1


def _add_loose_ends(hierarchy: BoneHierarchy, labels: list[BoneLabel], found: _Found) -> _Found:
    found = dict(found)
    for top, middle, end in _LIMB_JOINTS:
        upper, lower = found[top] or 0, found[middle] or 0
        if found[end] is None and (hierarchy.heads[upper] != hierarchy.heads[lower]).any():
            found[end] = find_loose_end(hierarchy, labels, upper, lower, end.partition("_")[2])
            if end.endswith("ankle") and (ankle := found[end]) is not None:
                found[_with_toe(end)[1]] = find_toe(hierarchy, hierarchy.list_subtree(ankle))
        if (bone := found[end]) is not None:
            found[end] = find_middle_palm(hierarchy, lower, bone)
    return found


def _orient(
    hierarchy: BoneHierarchy,
    labels: list[BoneLabel],
    found: _Found,
    is_named: bool,
    chosen: Mapping[str, int | None] | None = None,
) -> _Found:
    """Exchange the sides if the rig would face backwards. The feet tell best, then the names, then the bends."""
    if chosen or (facing := measure_facing(hierarchy, found)) is None:
        return found
    feet, bends = facing
    sides = [(joint.partition("_")[0], labels[bone].side) for joint, bone in found.items() if bone is not None]
    named = sum(1 if side == label else -1 for side, label in sides if label and side in SIDES)
    if abs(feet) > SHAPE_SETTINGS.backward_feet:
        is_right = feet > 0
    elif is_named or abs(named) > len(sides) / 2:
        is_right = named >= 0
    else:  # with no other sign, left is +X, as in most programs
        left, right = (hierarchy.heads[found[f"{side}_shoulder"] or 0] for side in SIDES)
        is_right = feet + bends + 1e-3 * np.sign(left[0] - right[0]) >= 0
    return found if is_right else {swap_sides(joint): bone for joint, bone in found.items()}


def _find_limbs_by_name(
    hierarchy: BoneHierarchy, labels: list[BoneLabel], chosen: Mapping[str, int | None]
) -> tuple[_Found, dict[str, list[int]]]:
    found, conflicts = dict(chosen), {}

    def find_named(part: str, side: str = "") -> list[int]:
        if (joint := f"{side}_{part}".lstrip("_")) in chosen:
            return [bone for bone in (chosen[joint],) if bone is not None]
        return [bone for bone, label in enumerate(labels) if label.side == side and label.part in PARTS[part]]

    def find_ancestor(bone: int | None, candidates: list[int]) -> int | None:
        """Return the nearest ancestor among `candidates`. Of several with one label, the lower ones are twist bones."""
        links = [link for link in hierarchy.ancestors(bone) if link in candidates] if bone is not None else []
        alike = [link for link in links if labels[link].part in (labels[links[0]].part, "elbow", "knee")]
        return min(alike, default=None)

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
            bone = assign_topmost(f"{side}_{end}", attached)
            for part in (middle, top):
                candidates = find_named(part, side)
                # If the bone below is missing, go by the name alone, so that the rest of the limb is still found.
                guess = None if bone is None else find_ancestor(bone, candidates)
                if guess is None and part == middle:
                    hanging = [each for each in candidates if find_ancestor(each, find_named(top, side)) is not None]
                    guess = min(hanging or candidates, default=None)
                elif bone is None:
                    guess = min(candidates, default=None)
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
    return found, conflicts


def _check_parenting(hierarchy: BoneHierarchy, bones: BoneMap) -> None:
    """Each joint must have a bone of its own, which descends from the bone of the nearest mapped joint above it."""
    loose, limbs = adopt_bones(hierarchy, bones), [bones[JOINT[limb[0]]] for limb in _LIMB_JOINTS]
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
        if parent <= 0 or (parent_bone := bones[parent]) is None or parent_bone in hierarchy.ancestors(bone):
            continue
        is_loose = bone in loose and set(hierarchy.ancestors(bone)).isdisjoint(limbs)
        if not is_loose or bone in hierarchy.ancestors(parent_bone):
            raise BoneMappingError(
                f"The bone {name} ({JOINT_NAMES[joint]}) does not hang from {hierarchy.names[parent_bone]} "
                f"({JOINT_NAMES[parent]})."
            )
