"""Makes the mannequin's mesh, and skins it to the armature."""

import bpy
import numpy as np
from bpy.types import Material, Object

from ... import compat
from ...core.motion.skeleton import JOINT_NAMES
from ..skin import MANNEQUIN_KEY
from .mannequin_parts import Finish, MannequinPart

_FINISHES: dict[Finish, tuple[str, tuple[float, float, float, float]]] = {
    "shell": ("Surefoot Shell", (0.1, 0.42, 0.5, 1.0)),
    "joint": ("Surefoot Joints", (0.025, 0.03, 0.04, 1.0)),
}
_ROUGHNESS = 0.45


def add_mannequin(armature: Object, parts: list[MannequinPart], to_armature: np.ndarray) -> Object:
    """`to_armature` (4, 4) takes the parts' rest space to the armature's."""
    starts = np.cumsum([0, *(len(part.shape.vertices) for part in parts)])[:-1].tolist()
    vertices = np.vstack([part.shape.vertices for part in parts]) @ to_armature[:3, :3].T + to_armature[:3, 3]
    placed = list(zip(parts, starts, strict=True))
    faces = [[start + corner for corner in face] for part, start in placed for face in part.shape.faces]

    mesh = bpy.data.meshes.new(f"{armature.name} Mannequin")
    mesh[MANNEQUIN_KEY] = True
    mesh.from_pydata(vertices.tolist(), [], faces)
    for finish in _FINISHES:
        mesh.materials.append(ensure_material(*_FINISHES[finish]))
    finishes = [list(_FINISHES).index(part.finish) for part in parts for _ in part.shape.faces]
    mesh.polygons.foreach_set("material_index", finishes)
    mesh.polygons.foreach_set("use_smooth", [True] * len(faces))
    mesh.update()

    mannequin = bpy.data.objects.new(mesh.name, mesh)
    groups = {name: mannequin.vertex_groups.new(name=name) for name in JOINT_NAMES}
    for part, start in placed:
        for joint, shares in part.weights.items():
            for share in np.unique(shares[shares > 0]):
                groups[joint].add((start + np.flatnonzero(shares == share)).tolist(), share, "REPLACE")
    bind_to_armature(mannequin, armature)
    return mannequin


def ensure_material(name: str, colour: tuple[float, ...]) -> Material:
    """The material of that name, made if it is missing. Characters share it, so recolouring one recolours all."""
    if material := bpy.data.materials.get(name):
        return material
    material = bpy.data.materials.new(name)
    material.diffuse_color, material.roughness = colour, _ROUGHNESS
    shader = next(node for node in compat.ensure_shader_nodes(material).nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = colour
    shader.inputs["Roughness"].default_value = _ROUGHNESS
    return material


def bind_to_armature(mesh_object: Object, armature: Object) -> None:
    """Parents and skins the mesh to `armature`, and puts it in the same collections."""
    mesh_object.parent = armature
    mesh_object.modifiers.new("Armature", "ARMATURE").object = armature
    for collection in armature.users_collection:
        collection.objects.link(mesh_object)
