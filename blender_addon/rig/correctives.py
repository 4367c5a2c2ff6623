"""SMPL's pose correctives: the shape keys Pose000 and on. They are keyed, not driven, so new poses need new keys."""

import bpy
import numpy as np
from bpy.types import Key, Object

from ..core.motion.motion import Motion
from .animation.curves import CurveChannel, Keys
from .animation.playback import list_all_curves


def list_shape_keys(armature: Object) -> list[Key]:
    """The animated, local shape keys of the meshes that `armature` deforms."""
    meshes = (obj.data for obj in bpy.data.objects if obj.type == "MESH" and _is_deformed(obj, armature))
    shape_keys = dict.fromkeys(mesh.shape_keys for mesh in meshes)
    return [keys for keys in shape_keys if keys and keys.animation_data and not keys.library]


def _is_deformed(obj: Object, armature: Object) -> bool:
    return obj.parent == armature or any(mod.type == "ARMATURE" and mod.object == armature for mod in obj.modifiers)


def make_corrective_keys(shape_keys: Key, motion: Motion) -> Keys:
    """New values for the correctives that are keyed: the entries of R - I, nine for each joint after the pelvis."""
    keyed = {CurveChannel.from_curve(curve) for curve in list_all_curves(shape_keys)}
    values = (motion.rotations[:, 1:] - np.eye(3)).reshape(len(motion), -1)
    blocks = ((shape_keys.key_blocks.get(f"Pose{index:03}"), column) for index, column in enumerate(values.T))
    keys = {CurveChannel(block.path_from_id("value"), 0): column for block, column in blocks if block}
    return {channel: column for channel, column in keys.items() if channel in keyed}
