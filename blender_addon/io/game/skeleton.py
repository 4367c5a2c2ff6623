"""The skeleton that a game gets: the character's bones in a plain hierarchy, moved by nothing but their keys."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.motion.transforms import make_transforms, normalise
from ...rig import rigify
from ...rig.animation.curves import Keys, make_keys
from ...rig.camera import CAMERA_BONE
from ...rig.rotation_modes import to_rotation_mode
from .takes import GameTake

Parents = dict[str, str | None]
"""Each bone's parent, by name."""
_HAIR = 1e-5
"""Of the armature's size. The importer compares to one part in a million."""


def choose_bones(armature: Object, meshes: Sequence[Object]) -> Parents:
    """All bones, since a game may attach things to any. Of Rigify's hundreds, only the root and those that deform."""
    bones = [bone for bone in armature.pose.bones if bone.name != CAMERA_BONE]
    if not rigify.is_generated(armature):
        return {bone.name: bone.parent.name if bone.parent in bones else None for bone in bones}
    carrying = {"root", *(mesh.parent_bone for mesh in meshes if mesh.parent_type == "BONE")}
    kept = [bone.name for bone in bones if bone.bone.use_deform or bone.name in carrying]
    body, parents = rigify.find_body_parents(armature), {}
    for name in kept:
        # A deforming bone may hang from a mechanism, so its place in the body is that of the bone which it follows.
        bone = armature.pose.bones[name]
        lineage = [link.name for link in bone.parent_recursive]
        if not (lineage and lineage[0] in kept):
            above = [body.get(rigify.find_body_bone(bone) or "") or next(filter(body.__contains__, lineage), None)]
            while above[-1]:
                above.append(body[above[-1]])
            lineage = [link.replace("ORG-", "DEF-", 1) for link in above if link] + lineage
        parents[name] = next((link for link in lineage if link in kept and link != name), None)
    return parents


def find_root(parents: Parents, pelvis: str, meshes: Sequence[Object]) -> str | None:
    """The bone at the top of the hierarchy, if it is above the pelvis and moves no mesh by itself."""
    top = pelvis
    while above := parents.get(top):
        top = above
    return None if top == pelvis or any(_is_moved_by_bone(mesh, top) for mesh in meshes) else top


def _is_moved_by_bone(obj: Object, name: str) -> bool:
    if obj.parent_type == "BONE":
        return obj.parent_bone == name
    index = obj.vertex_groups.find(name)
    return index >= 0 and any(each.group == index and each.weight for at in obj.data.vertices for each in at.groups)


def simplify_bones(copy: Object, parents: Parents, rests: dict[str, np.ndarray]) -> None:
    """Gives the active armature just these bones. Those that it lacks are added at their `rests` (4, 4)."""
    copy.data.use_mirror_x = False
    bpy.ops.object.mode_set(mode="EDIT")
    bones = copy.data.edit_bones
    length = max(bone.length for bone in bones if bone.name in parents)
    for name in parents.keys() - bones.keys():
        bone = bones.new(name)
        bone.tail, bone.use_deform = (0, length, 0), True
        bone.matrix = Matrix(rests[name].tolist()).normalized()
    for bone in bones:
        bone.use_connect, bone.bbone_segments, bone.parent = False, 1, None
        bone.inherit_scale, bone.use_inherit_rotation, bone.use_local_location = "FULL", True, True
    for name, parent in parents.items():
        bones[name].parent = bones[parent] if parent else None
    for bone in [bone for bone in bones if bone.name not in parents]:
        bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")


def part_bones(copy: Object) -> None:
    """Moves each bone of the active armature a hair aside from its parent's tail.

    Blender's FBX importer connects a bone that starts exactly there, and then ignores its location keys.
    """
    bpy.ops.object.mode_set(mode="EDIT")
    bones = copy.data.edit_bones
    hair = _HAIR * max(max(map(abs, bone.head)) for bone in bones)
    for bone in bones:
        # The sign alternates down a chain, or a child that moves as far as its parent would still be in line.
        if bone.parent:
            bone.translate(bone.parent.x_axis * hair * (-1) ** len(bone.parent_recursive))
    bpy.ops.object.mode_set(mode="OBJECT")


def make_take_keys(copy: Object, take: GameTake, world: np.ndarray, rests: dict[str, np.ndarray]) -> tuple[Keys, float]:
    """Keys that deform the skin as `take` does, on a simplified armature that stands at `world` (4, 4).

    `rests` are the bones' before they were simplified. Also returns how far a bone's tail is off at the worst, in the
    world's units: keys cannot hold the shear of a bone that turns under an unevenly scaled one.
    """
    bones, count = copy.pose.bones, len(take.frames)
    order = TopologicalSorter({bone.name: [bone.parent.name] if bone.parent else [] for bone in bones}).static_order()
    keys: Keys = {}
    skinning, worst = {None: np.broadcast_to(world, (count, 4, 4))}, 0.0
    for bone in map(bones.get, order):
        rest = np.array(bone.bone.matrix_local)
        at_rest, wanted = skinning[bone.parent] @ rest, take.poses[bone.name] @ np.linalg.inv(rests[bone.name]) @ rest
        basis = np.linalg.pinv(at_rest) @ wanted
        rotations, scales = _split_scale(basis[:, :3, :3])
        pose = at_rest @ make_transforms(rotations * scales[:, None], basis[:, :3, 3])
        skinning[bone] = pose @ np.linalg.inv(rest)
        if bone.bone.use_deform:
            worst = max(worst, float(np.linalg.norm((pose - wanted) @ [0, bone.bone.length, 0, 1], axis=1).max()))
        name, quaternions = to_rotation_mode(rotations, "QUATERNION")
        for channel, values in (("location", basis[:, :3, 3]), (name, quaternions), ("scale", scales)):
            keys |= make_keys(bone.path_from_id(channel), values)
    return keys, worst


def _split_scale(linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rotations (T, 3, 3) and scales (T, 3). Any shear is dropped so that Y, along the bone, stays exact."""
    x, y, _ = np.moveaxis(linear + 1e-12 * np.eye(3), -1, 0)  # a bone may be scaled to nothing, to hide its mesh
    y, z = normalise(y), normalise(np.cross(x, y))
    rotations = np.stack([np.cross(y, z), y, z], axis=-1)
    return rotations, (rotations * linear).sum(1)
