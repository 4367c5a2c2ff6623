"""Reads the meshes that an armature deforms, in their rest pose."""

from collections.abc import Sequence
from functools import partial

import bpy
import numpy as np
from bpy.types import Mesh, MeshVertex, Modifier, Object, Scene

from ..addresses import Finder, find_scene, make_finder
from ..core.errors import SurefootError
from ..core.motion.skeleton import JOINT, JOINT_COUNT
from ..core.motion.transforms import transform_points
from ..core.rigs.mesh_fit.skin import Skin
from ..steps import Steps, StepStatus
from . import rigify
from .animation.drafts import DraftBlocks, run_with_drafts
from .rig import Rig
from .sampling import copy_temporarily, isolate_in_scene

MANNEQUIN_KEY = "surefoot_mannequin"
"""A custom property that marks Surefoot's mannequin. It is modelled on the capsules, so they need no fitting to it."""
_MOVING_MODIFIERS = ("ARMATURE", "CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM")
_WORN_ON = {JOINT[name] for name in ("head", "left_ankle", "right_ankle", "left_foot", "right_foot")}
_VERTICES_AT_ONCE = 4096
FITTING = StepStatus("Measuring the mesh", 1.0)


def read_skin(armature: Object, scene: Scene, rig: Rig) -> Steps[Skin | None]:
    """The vertices in armature space. None if the armature has no mesh, or only the mannequin."""
    meshes = list_skin_meshes(armature, scene)
    if all(MANNEQUIN_KEY in obj.data for obj in meshes):
        return None
    shared = make_finder(armature), partial(find_scene, scene.as_pointer()), _map_bones_to_joints(armature, rig)
    parts, is_attached = [], [bool(_get_parent_bone(obj, armature)) for obj in meshes]
    for mesh_object in list(map(make_finder, meshes)):
        parts.append((yield from run_with_drafts(partial(_read_rest_mesh, mesh_object, *shared))))
    # What is parented to a part that has skin of its own is a weapon, a shield or a cape, unless it is a hat or a shoe.
    pairs = list(zip(parts, is_attached, strict=True))
    props = list({joint for part, attached in pairs if not attached for joint in np.unique(part.joints)} - _WORN_ON)
    worn = (part for part, attached in pairs if not (attached and np.isin(part.joints[:1], props).any()))
    skin = Skin(*map(np.concatenate, zip(*worn, strict=True)))
    used = (skin.joints >= 0) & np.isfinite(skin.vertices).all(1)
    return skin.take(used) if used.any() else None


def list_skin_meshes(armature: Object, scene: Scene) -> list[Object]:
    meshes = [obj for obj in scene.objects if obj.type == "MESH" and _is_moved_by(obj, armature)]
    # Hidden meshes are other outfits, unless all are hidden to speed up playback.
    shown = [obj for obj in meshes if obj.visible_get(view_layer=scene.view_layers[0])]
    return shown or [obj for obj in meshes if not obj.hide_render]


def list_shaping_modifiers(obj: Object) -> list[Modifier]:
    """Those that change the mesh's rest shape."""
    return [each for each in obj.modifiers if each.show_viewport and each.type not in _MOVING_MODIFIERS]


def _is_moved_by(obj: Object, armature: Object) -> bool:
    deformed = any(modifier.type == "ARMATURE" and modifier.object == armature for modifier in obj.modifiers)
    return deformed or (obj.parent == armature and obj.parent_type in ("ARMATURE", "BONE"))


def _map_bones_to_joints(armature: Object, rig: Rig) -> dict[str, int]:
    """Each bone's joint. Twist bones, fingers and the like belong to the joint that carries them."""
    own, joints = {name: joint for joint, name in enumerate(rig.joint_names) if name}, {}
    parents = dict(rig.body)
    for bone in armature.pose.bones:
        for link in (bone, *bone.parent_recursive):
            name = rigify.find_body_bone(link) if rig.controls else link.name
            if name in parents:
                while name and name not in own:
                    name = parents[name]
                joints[bone.name] = own.get(name or "", 0)
                break
    return joints


def _read_rest_mesh(
    mesh_object: Finder, armature: Finder, scene: Finder, joints: dict[str, int], drafts: DraftBlocks
) -> Steps[Skin]:
    """One mesh at rest, with its shape keys and its other modifiers.

    A vertex that no joint moves gets the joint -1.
    """
    yield FITTING._replace(long=True)
    obj = mesh_object()
    on_bone, groups = _get_parent_bone(obj, armature()), obj.vertex_groups.keys()
    if _is_only_skinned(obj, armature()):
        to_rest = np.array(armature().matrix_world.inverted_safe() @ obj.matrix_world)
        mesh: Finder = partial(_get_unchanged_mesh, mesh_object, _count_elements(obj.data))
        vertices = yield from _mix_shape_keys(mesh)
    else:
        evaluated, to_rest = evaluate_rest_mesh(obj, armature(), scene())
        mesh, vertices = drafts.add(evaluated, "meshes").get, _read_positions(evaluated.vertices)
    weights = np.zeros((len(vertices), JOINT_COUNT), np.float16)
    if on_bone in joints:
        weights[:, joints[on_bone]] = 1
    elif not on_bone:
        deforming = {bone.name: joints.get(bone.name, -1) for bone in armature().data.bones if bone.use_deform}
        by_group = np.array([*(deforming.get(name, -1) for name in groups), -1])
        for start in range(0, len(vertices), _VERTICES_AT_ONCE):
            yield FITTING
            some = slice(start, start + _VERTICES_AT_ONCE)
            weights[some] = _read_weights(mesh().vertices[some], by_group)
    owners = np.where(weights.any(1), weights.argmax(1), -1)
    return Skin(transform_points(to_rest, vertices), owners, weights)


def _is_only_skinned(obj: Object, armature: Object) -> bool:
    """Whether the rest shape is a plain mix of shape keys. Mixing them here avoids Blender's copy of them all."""
    is_placed = obj.visible_get() and armature.visible_get() and not _get_parent_bone(obj, armature)
    if not is_placed or obj.mode != "OBJECT" or any(each.type not in _MOVING_MODIFIERS for each in obj.modifiers):
        return False
    keys = obj.data.shape_keys
    is_masked = keys and any(block.vertex_group for block in keys.key_blocks)
    return not keys or (keys.use_relative and not obj.show_only_shape_key and not is_masked)


def _count_elements(mesh: Mesh) -> tuple[int, int]:
    return len(mesh.vertices), len(mesh.shape_keys.key_blocks) if mesh.shape_keys else 0


def _get_unchanged_mesh(mesh_object: Finder, counts: tuple[int, int]) -> Mesh:
    if _count_elements((obj := mesh_object()).data) != counts:
        raise SurefootError(f"{obj.name} was changed while Surefoot was working on it. Try again.")
    return obj.data


def _mix_shape_keys(mesh: Finder) -> Steps[np.ndarray]:
    """Vertices (V, 3) with the shape keys at their current values."""
    if not (keys := mesh().shape_keys):
        return _read_positions(mesh().vertices)
    shares = np.zeros(len(keys.key_blocks))
    shares[0] = 1
    for index, block in enumerate(keys.key_blocks):
        if index and not block.mute:
            shares[index] += block.value
            shares[keys.key_blocks.find(block.relative_key.name)] -= block.value
    vertices = np.zeros((len(mesh().vertices), 3))
    for index in np.flatnonzero(shares).tolist():
        yield FITTING
        vertices += shares[index] * _read_positions(mesh().shape_keys.key_blocks[index].data)
    return vertices


def _read_positions(points: bpy.types.bpy_prop_collection) -> np.ndarray:
    places = np.empty((len(points), 3), np.float32)
    points.foreach_get("co", places.ravel())
    return places


def _get_parent_bone(obj: Object, armature: Object) -> str:
    on_bone = obj.parent == armature and obj.parent_type == "BONE"
    return obj.parent_bone if on_bone and obj.parent_bone in armature.data.bones else ""


def evaluate_rest_mesh(obj: Object, armature: Object, scene: Scene) -> tuple[Mesh, np.ndarray]:
    """A new, evaluated mesh, and the matrix (4, 4) that takes it to the armature's rest pose."""
    with copy_temporarily(obj) as copy:
        for modifier in [modifier for modifier in copy.modifiers if modifier.type in _MOVING_MODIFIERS]:
            copy.modifiers.remove(modifier)
        if copy.parent_type == "ARMATURE":
            copy.parent_type = "OBJECT"
        with isolate_in_scene(copy, scene) as stage:
            stage.collection.objects.link(armature)
            stage.frame_set(scene.frame_current)
            evaluated, posed = (each.evaluated_get(stage.view_layers[0].depsgraph) for each in (copy, armature))
            to_rest = posed.matrix_world.inverted_safe() @ evaluated.matrix_world
            if bone := posed.pose.bones.get(_get_parent_bone(obj, armature)):
                to_rest = bone.bone.matrix_local @ bone.matrix.inverted_safe() @ to_rest
            return bpy.data.meshes.new_from_object(evaluated), np.array(to_rest)


def _read_weights(vertices: Sequence[MeshVertex], joints: np.ndarray) -> np.ndarray:
    """(V, 22) each joint's share of each vertex. `joints` has the joint of each vertex group, or -1."""
    links = [(row, each.group, each.weight) for row, vertex in enumerate(vertices) for each in vertex.groups]
    rows, groups, weights = np.reshape(links, (-1, 3)).T
    sums = np.zeros((len(vertices), JOINT_COUNT + 1))
    np.add.at(sums, (rows.astype(int), joints.take(groups.astype(int), mode="clip")), weights)
    return np.asarray(sums[:, :-1] / np.maximum(sums[:, :-1].sum(1, keepdims=True), 1e-30))
