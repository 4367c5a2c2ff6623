"""A quick survey of which bones move an armature's meshes. It helps to recognise a rig whose names say nothing."""

import bpy
import numpy as np
from bpy.types import Object

from ..core.motion.transforms import transform_points
from ..core.rigs.hierarchy import BoneSkin

_MOST_VERTICES = 3000
"""An even sample of this many, of all the meshes together."""
_MOST_REMEMBERED = 16
_surveys: dict[tuple[object, ...], BoneSkin | None] = {}
"""Panels ask at every redraw, and Blender gives weights only vertex by vertex."""


def survey_skin(armature: Object, names: tuple[str, ...]) -> BoneSkin | None:
    """For the bones of these `names`. `armature` may be a temporary copy. None if they move no mesh."""
    owners = ((obj, obj.find_armature() or obj.parent) for obj in bpy.data.objects if obj.type == "MESH")
    meshes = [(obj, owner) for obj, owner in owners if owner and owner.data == armature.data]
    key = names, *((obj.as_pointer(), len(obj.data.vertices), len(obj.vertex_groups)) for obj, _ in meshes)
    if key not in _surveys:
        if len(_surveys) >= _MOST_REMEMBERED:
            _surveys.clear()
        _surveys[key] = _survey(meshes, names)
    return _surveys[key]


def _survey(meshes: list[tuple[Object, Object]], names: tuple[str, ...]) -> BoneSkin | None:
    step = 1 + sum(len(obj.data.vertices) for obj, _ in meshes) // _MOST_VERTICES
    index, counts, sums = (
        {name: bone for bone, name in enumerate(names)},
        np.zeros(len(names)),
        np.zeros((len(names), 3)),
    )
    for obj, owner in meshes:
        to_rest = np.array(owner.matrix_world.inverted_safe() @ obj.matrix_world)
        vertices = [obj.data.vertices[row] for row in range(0, len(obj.data.vertices), step)]
        if obj.parent == owner and obj.parent_type == "BONE" and obj.parent_bone in index:
            bone = owner.pose.bones[obj.parent_bone]
            to_rest = np.array(bone.bone.matrix_local @ bone.matrix.inverted_safe()) @ to_rest
            bones = np.full(len(vertices), index[obj.parent_bone])
        else:
            deforming = (
                group for group in obj.vertex_groups if group.name in index and owner.data.bones[group.name].use_deform
            )
            of_group = {group.index: index[group.name] for group in deforming}
            weights = (
                [
                    (each.weight, of_group[each.group])
                    for each in vertex.groups
                    if each.group in of_group and each.weight
                ]
                for vertex in vertices
            )
            bones = np.array([max(pairs, default=(0, -1))[1] for pairs in weights], int)
        places = transform_points(to_rest, np.reshape([vertex.co for vertex in vertices], (-1, 3)))
        np.add.at(counts, bones[bones >= 0], 1)
        np.add.at(sums, bones[bones >= 0], places[bones >= 0])
    if not counts.any():
        return None
    return BoneSkin(counts / counts.sum(), sums / np.where(counts, counts, np.nan)[:, None])
