"""Makes an SMPL-named armature for a skeleton."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Context, Object

from ...core.motion.rotations import Y_UP_TO_Z_UP
from ...core.motion.skeleton import JOINT, JOINT_NAMES, PARENTS, Skeleton
from ...core.motion.transforms import transform_points
from ...core.scene.body import SOLE_DEPTH
from ..rig import REST_ORIGIN_KEY

# Where a bone with no single child points, in rest space and metres.
_TAILS = {
    "root": (0, 0, -0.3),
    "head": (0, 0.15, 0),
    "left_wrist": (0.1, 0, 0),
    "right_wrist": (-0.1, 0, 0),
    "left_foot": (0, 0, 0.06),
    "right_foot": (0, 0, 0.06),
}
_MAIN_CHILD = {"pelvis": "spine1", "spine3": "neck"}


def compute_rest_to_armature(skeleton: Skeleton, unit: float) -> np.ndarray:
    """(4, 4) from rest space to an armature in which the body stands on the origin; `unit` is metres in one unit."""
    pelvis, feet = skeleton.joints[0], skeleton.joints[[JOINT["left_foot"], JOINT["right_foot"]]]
    underfoot = np.array([pelvis[0], feet[:, 1].mean() - SOLE_DEPTH * skeleton.size, pelvis[2]])
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([Y_UP_TO_Z_UP, -Y_UP_TO_Z_UP @ underfoot]) / unit
    return matrix


def add_armature(context: Context, name: str, skeleton: Skeleton, to_armature: np.ndarray) -> Object:
    """Adds the armature, and makes it the active and the only selected object."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for selected in context.selected_objects:
        selected.select_set(False)
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    armature.data.display_type = "STICK"
    armature.data[REST_ORIGIN_KEY] = to_armature[:3, 3].tolist()
    # In a hidden collection it could not enter Edit Mode, where bones are made.
    shown = context.view_layer.active_layer_collection.is_visible
    (context.collection if shown else context.scene.collection).objects.link(armature)
    context.view_layer.objects.active = armature
    armature.select_set(True)

    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    bones.new("root").tail = to_armature[:3, :3] @ _TAILS["root"] * skeleton.size
    for joint, bone_name in enumerate(JOINT_NAMES):
        bone = bones.new(bone_name)
        bone.head, bone.tail = transform_points(
            to_armature, np.array([skeleton.joints[joint], _find_tail(skeleton, joint)])
        )
        bone.parent = bones[JOINT_NAMES[PARENTS[joint]] if joint else "root"]
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


@contextmanager
def add_temporary_armature(name: str, skeleton: Skeleton, to_armature: np.ndarray) -> Iterator[Object]:
    """Adds an armature, and afterwards removes it and restores the selection and the mode."""
    context, objects = bpy.context, bpy.context.view_layer.objects
    active, selected, mode = objects.active, list(objects.selected), objects.active and objects.active.mode
    armature = add_armature(context, name, skeleton, to_armature)
    try:
        yield armature
    finally:
        bpy.data.batch_remove([armature, armature.data])
        for obj in selected:
            obj.select_set(True)
        objects.active = active
        if active and active.mode != mode:
            bpy.ops.object.mode_set(mode=mode)


def _find_tail(skeleton: Skeleton, joint: int) -> np.ndarray:
    name = JOINT_NAMES[joint]
    if name in _TAILS:
        return skeleton.joints[joint] + np.multiply(_TAILS[name], skeleton.size)
    return skeleton.joints[JOINT[_MAIN_CHILD[name]] if name in _MAIN_CHILD else PARENTS.index(joint)]
