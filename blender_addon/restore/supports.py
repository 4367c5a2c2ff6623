"""Adds the steps and seats that a restore inferred to the scene, as colliders."""

from dataclasses import replace
from typing import Any, ClassVar

import bpy
import numpy as np
from bpy.types import Context, Object, Operator, Scene
from mathutils import Matrix

from ..bake.results import get_shown_result
from ..bake.takes import load_report
from ..core.motion.rotations import yaw_matrix
from ..core.motion.transforms import make_transforms, transform_points
from ..core.scene.contacts import Support
from ..ui.selection import get_selected_armatures
from .physics import get_shown_physics

_TAKE_KEY = "surefoot_take"
_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def list_missing_supports(armature: Object, scene: Scene) -> list[Support]:
    """The supports of the result that `armature` plays, or none if they have been added to the scene already."""
    if not (get_shown_physics(armature) and (result := get_shown_result(armature))):
        return []
    supports, take = load_report(result).supports, result.surefoot.take
    return [] if supports and any(obj.get(_TAKE_KEY) == take for obj in scene.objects) else supports


def add_supports(armature: Object, scene: Scene) -> list[Object]:
    """Adds the boxes under the character, wherever its object has been moved since the restore."""
    if not (physics := get_shown_physics(armature)):
        return []
    row = int(np.clip(scene.frame_current - physics.frames.start, 0, len(physics.frames) - 1))
    boxes = [_make_box(support, physics.to_scene(armature, row)) for support in list_missing_supports(armature, scene)]
    for box in boxes:
        box[_TAKE_KEY], box.surefoot.collides = armature.animation_data.action.surefoot.take, True
        scene.collection.objects.link(box)
    return boxes


def _make_box(support: Support, to_scene: np.ndarray) -> Object:
    """A box with its origin at its centre and a scale of 1, so that it is easy to edit."""
    placement = to_scene @ make_transforms(yaw_matrix(support.yaw), np.array(support.centre))
    location, rotation, scale = Matrix(placement.tolist()).decompose()
    corners = replace(support, centre=(0, 0, 0), yaw=0).collider().vertices
    mesh = bpy.data.meshes.new(support.kind.capitalize())
    mesh.from_pydata(transform_points(np.diag([*np.abs(scale), 1]), corners).tolist(), [], _SIDES)
    box = bpy.data.objects.new(mesh.name, mesh)
    box.location, box.rotation_euler = location, rotation.to_euler()
    return box


class SUREFOOT_OT_add_supports(Operator):
    """Add the steps and seats that the restore inferred to the scene, as colliders that you can edit"""

    bl_idname = "surefoot.add_supports"
    bl_label = "Add to Scene"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("Needs Object or Pose Mode, and a restored character whose supports are not in the scene")
        has_some = any(list_missing_supports(armature, context.scene) for armature in get_selected_armatures(context))
        return has_some and context.mode in ("OBJECT", "POSE")

    def execute(self, context: Context) -> set[str]:
        count = sum(len(add_supports(armature, context.scene)) for armature in get_selected_armatures(context))
        self.report({"INFO"}, f"Added {count} collider{'s' * (count > 1)}.")
        return {"FINISHED"}


CLASSES = (SUREFOOT_OT_add_supports,)
