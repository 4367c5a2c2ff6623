"""Turns the mannequin into a production character's mesh."""

import bpy
import numpy as np

from blender_addon import compat
from blender_addon.rig.animation.curves import CurveChannel, write_keys
from blender_addon.rig.skin import MANNEQUIN_KEY

LEAST_VERTICES, CORRECTIVES = 100_000, 36


def make_heavy(armature, frames):
    """Over `LEAST_VERTICES`, with shape keys that are keyed on all `frames` as SMPL's correctives are."""
    (body,) = armature.children
    skinning = body.modifiers[0]
    skinning.show_viewport, dividing = False, body.modifiers.new("Subdivision", "SUBSURF")
    doubling = body.modifiers.new("Clothes", "ARRAY")
    doubling.count, doubling.use_relative_offset = 2, False
    dividing.levels, dividing.use_limit_surface = 0, False
    while len((evaluated := body.evaluated_get(bpy.context.evaluated_depsgraph_get())).data.vertices) < LEAST_VERTICES:
        dividing.levels += 1
    body.data = bpy.data.meshes.new_from_object(evaluated)
    body.data.pop(MANNEQUIN_KEY, None)
    body.modifiers.remove(dividing)
    body.modifiers.remove(doubling)
    skinning.show_viewport = True
    body.shape_key_add(name="Basis")
    blocks = [body.shape_key_add(name=f"Pose{index:03}", from_mix=False) for index in range(CORRECTIVES)]
    shape_keys, action = body.data.shape_keys, bpy.data.actions.new("Correctives")
    slot, values = compat.add_slot(action, shape_keys), 0.5 + 0.4 * np.sin(np.arange(len(frames)) / 10)
    write_keys(action, slot, frames, {CurveChannel(block.path_from_id("value"), 0): values for block in blocks})
    compat.assign(shape_keys.animation_data_create(), action, slot)
    print(f"The heavy mesh has {len(body.data.vertices)} vertices.")
