"""The meshes that an armature moves, as they are at rest."""

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..core.rigs.matrices import transform
from ..core.rigs.skin import Skin
from . import rigify
from .rig import Rig
from .sampling import stage_for, stand_in

MANNEQUIN_KEY = "surefoot_mannequin"
"""A custom property of the mesh that Surefoot makes, which was modelled on the capsules in the first place."""
_MOVING_MODIFIERS = ("ARMATURE", "CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM")


def skin_of(armature: Object, scene: Scene, rig: Rig) -> Skin | None:
    """In armature space. None for a bare armature."""
    meshes = [obj for obj in scene.objects if obj.type == "MESH" and _is_moved_by(obj, armature)]
    # Hidden meshes are other outfits, unless all are hidden to speed up playback.
    shown = [obj for obj in meshes if obj.visible_get(view_layer=scene.view_layers[0])]
    meshes = shown or [obj for obj in meshes if not obj.hide_render]
    if all(MANNEQUIN_KEY in obj.data for obj in meshes):
        return None
    joints = _joints_by_bone(armature, rig)
    vertices, owners = map(
        np.concatenate, zip(*(_at_rest(obj, armature, scene, joints) for obj in meshes), strict=True)
    )
    used = (owners >= 0) & np.isfinite(vertices).all(1)
    return Skin(vertices[used], owners[used]) if used.any() else None


def _is_moved_by(obj: Object, armature: Object) -> bool:
    deformed = any(modifier.type == "ARMATURE" and modifier.object == armature for modifier in obj.modifiers)
    return deformed or (obj.parent == armature and obj.parent_type in ("ARMATURE", "BONE"))


def _joints_by_bone(armature: Object, rig: Rig) -> dict[str, int]:
    """Twist bones, fingers and the like go with the joint that carries them."""
    own, joints = {name: joint for joint, name in enumerate(rig.joint_names) if name}, {}
    parents = dict(rig.body)
    for bone in armature.pose.bones:
        for link in (bone, *bone.parent_recursive):
            name = rigify.body_bone(link) if rig.controls else link.name
            if name in parents:
                while name and name not in own:
                    name = parents[name]
                joints[bone.name] = own.get(name or "", 0)
                break
    return joints


def _at_rest(obj: Object, armature: Object, scene: Scene, joints: dict[str, int]) -> Skin:
    """With its other modifiers and its shape keys. A vertex that no joint moves has -1."""
    with stand_in(obj) as twin:
        for modifier in [modifier for modifier in twin.modifiers if modifier.type in _MOVING_MODIFIERS]:
            twin.modifiers.remove(modifier)
        on_bone = twin.parent_bone if twin.parent == armature and twin.parent_type == "BONE" else ""
        if twin.parent_type == "ARMATURE":
            twin.parent_type = "OBJECT"
        with stage_for(twin, scene) as stage:
            stage.collection.objects.link(armature)
            stage.frame_set(scene.frame_current)
            evaluated, posed = (each.evaluated_get(stage.view_layers[0].depsgraph) for each in (twin, armature))
            to_rest = posed.matrix_world.inverted_safe() @ evaluated.matrix_world
            if bone := posed.pose.bones.get(on_bone):
                to_rest = bone.bone.matrix_local @ bone.matrix.inverted_safe() @ to_rest
            vertices = np.empty((len(evaluated.data.vertices), 3), np.float32)
            evaluated.data.vertices.foreach_get("co", vertices.ravel())
            if bone:
                owners = np.full(len(vertices), joints.get(on_bone, -1))
            else:
                deforming = {name: joint for name, joint in joints.items() if armature.data.bones[name].use_deform}
                owners = _owners(
                    evaluated.data, {group.index: deforming.get(group.name) for group in obj.vertex_groups}
                )
    return Skin(transform(np.array(to_rest), vertices), owners)


def _owners(mesh: bpy.types.Mesh, joints: dict[int, int | None]) -> np.ndarray:
    owners = []
    for vertex in mesh.vertices:
        shares = {-1: 0.0}
        for group in vertex.groups:
            if (joint := joints.get(group.group)) is not None:
                shares[joint] = shares.get(joint, 0.0) + group.weight
        owners.append(max(shares, key=shares.__getitem__))
    return np.array(owners, int)
