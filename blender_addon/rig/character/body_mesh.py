"""The mesh of the user's own body model, in place of the mannequin, and its betas, which are kept for export."""

import json

import bpy
import numpy as np
from bpy.types import Object

from ...core.formats.body_model import BodyModel, ShapedSkeleton
from ...core.motion.skeleton import JOINT_NAMES, Skeleton
from ...core.motion.transforms import transform_points
from .mannequin import bind_to_armature, ensure_material

_SHAPE_KEY = "surefoot_shape"
_MATERIAL = "Surefoot Body", (0.55, 0.57, 0.6, 1.0)
_SAME_JOINTS = 1e-3
"""Metres."""


def add_body_mesh(armature: Object, model: BodyModel, skeleton: ShapedSkeleton, to_armature: np.ndarray) -> Object:
    """`to_armature` (4, 4) takes the model's rest space to the armature's."""
    mesh = bpy.data.meshes.new(f"{armature.name} Body")
    mesh.from_pydata(
        transform_points(to_armature, model.compute_vertices(skeleton.betas)).tolist(), [], model.faces.tolist()
    )
    mesh.validate()
    mesh.materials.append(ensure_material(*_MATERIAL))
    mesh.polygons.foreach_set("use_smooth", [True] * len(mesh.polygons))
    body = bpy.data.objects.new(mesh.name, mesh)
    for name, weights in zip(JOINT_NAMES, model.weights.T, strict=True):
        group = body.vertex_groups.new(name=name)
        for vertex in np.flatnonzero(weights > 0).tolist():
            group.add([vertex], weights[vertex], "REPLACE")
    bind_to_armature(body, armature)
    return body


def store_shape(armature: Object, skeleton: Skeleton) -> None:
    if isinstance(skeleton, ShapedSkeleton):
        shape = skeleton.joints.tolist(), skeleton.betas.tolist(), skeleton.gender, skeleton.family
        armature.data[_SHAPE_KEY] = json.dumps(shape)


def attach_shape(armature: Object, skeleton: Skeleton) -> Skeleton:
    """`skeleton` with the betas that it was imported with, unless it has been scaled or edited since."""
    if _SHAPE_KEY not in armature.data:
        return skeleton
    joints, betas, gender, family = json.loads(armature.data[_SHAPE_KEY])
    if not np.allclose(Skeleton(np.array(joints)).offsets, skeleton.offsets, atol=_SAME_JOINTS):
        return skeleton
    return ShapedSkeleton(np.array(joints), skeleton.capsules, betas=np.array(betas), gender=gender, family=family)
