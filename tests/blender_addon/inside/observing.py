"""What an animator would see, taken straight from Blender."""

import bpy
import numpy as np

from blender_addon import compat
from blender_addon.core.motion.skeleton import JOINT_NAMES


def at_frames(frames, look):
    seen = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
        seen.append(np.array(look()))
    return np.array(seen)


def heads(armature, frames, names=JOINT_NAMES):
    """(T, bones, 3) in the world."""
    return at_frames(frames, lambda: [armature.matrix_world @ armature.pose.bones[name].head for name in names])


def poses(armature, frames):
    return at_frames(frames, lambda: [armature.matrix_world @ bone.matrix for bone in armature.pose.bones])


def finger(armature, frames):
    return at_frames(frames, lambda: armature.pose.bones["left_index1"].matrix_basis)


def curves(owner):
    return compat.get_curves(owner.animation_data.action, compat.get_slot(owner.animation_data))


def keys(some_curves):
    return {(curve.data_path, curve.array_index): [key.co[:] for key in curve.keyframe_points] for curve in some_curves}


def action_names():
    return sorted(bpy.data.actions.keys())


def reopened(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.view_layer.objects.active


def inventory():
    """Enough of the file to tell whether anything was added, removed or switched."""
    scene = bpy.context.scene
    playing = {obj.name: obj.animation_data and obj.animation_data.action for obj in bpy.data.objects}
    return (
        {name: action and action.name for name, action in playing.items()},
        [(action.name, action.users, action.use_fake_user) for action in bpy.data.actions],
        [sorted(blocks.keys()) for blocks in (bpy.data.scenes, bpy.data.meshes, bpy.data.armatures)],
        scene.timeline_markers.keys(),
        (scene.frame_current, scene.frame_start, scene.frame_end, scene.render.fps),
    )


def assert_same_motion(actual, expected, metres=2e-4):
    np.testing.assert_allclose(actual.skeleton.offsets, expected.skeleton.offsets, atol=metres)
    np.testing.assert_allclose(actual.root, expected.root, atol=metres)
    np.testing.assert_allclose(actual.rotations, expected.rotations, atol=5 * metres)
