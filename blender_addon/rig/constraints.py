"""A result plays by its own keys, so it keys the constraints on its bones off. The original keeps them."""

from collections.abc import Iterable

from bpy.types import Object

Switch = tuple[str, float]
"""A property's path, and the value to key it at."""
_IDLE_IK = 1e-6
"""An influence at which IK moves nothing, but still poses its chain in order."""
_IK_LIMITS = [f"{kind}_{axis}" for kind in ("lock_ik", "use_ik_limit") for axis in "xyz"]
"""Idle IK would still enforce these."""


def find_cyclic_bones(armature: Object, bones: Iterable[str]) -> set[str]:
    """Those of `bones` that follow one of their own descendants, as twist bones from before Blender 2.8 may.

    Blender then evaluates them out of order, even with that constraint off, so they lag behind the frame.
    """
    return {
        bone.name
        for bone in map(armature.pose.bones.get, bones)
        for constraint in bone.constraints
        if getattr(constraint, "target", None) == armature
        and (followed := armature.pose.bones.get(getattr(constraint, "subtarget", "")))
        and bone in followed.parent_recursive
    }


def list_release_switches(armature: Object, bones: Iterable[str]) -> tuple[Switch, ...]:
    """What turns off each constraint on `bones`. A driven influence would overrule its keys, so that is disabled."""
    driven = {curve.data_path for curve in armature.animation_data.drivers} if armature.animation_data else set()
    switches, cyclic = [], find_cyclic_bones(armature, names := list(bones))
    for bone in map(armature.pose.bones.get, names):
        is_cyclic = any(link.name in cyclic for link in (bone, *bone.parent_recursive))
        if is_cyclic:
            switches += [(f"{bone.path_from_id()}.{limit}", 0.0) for limit in _IK_LIMITS]
        for constraint in bone.constraints:
            if f"{(path := constraint.path_from_id())}.influence" in driven:
                switches.append((f"{path}.enabled", 0.0))
            else:
                switches.append((f"{path}.influence", _IDLE_IK * (is_cyclic and constraint.type == "IK")))
    return tuple(switches)
