"""Every kind of rig is read as the same motion, and takes keys for another exactly."""

from dataclasses import astuple, replace

import bpy
import numpy as np
import pytest
from baking import bake_chosen, push_down
from observing import assert_same_motion, at_frames, curves, finger, heads, keys, poses
from rigs import AS_ANIMATORS_LEAVE_THEM, AS_THEY_ARRIVE, Style, build, placed

from blender_addon.bake.takes import load_report
from blender_addon.core.motion.metrics import measure
from blender_addon.core.motion.rotations import rotvec_to_matrix
from blender_addon.io.exporting import read_played_motion

STYLES = AS_THEY_ARRIVE | AS_ANIMATORS_LEAVE_THEM


def assert_bakes_exactly(armature, frames, names=Style.names, metres=1.0):
    fingers, before = finger(armature, frames), poses(armature, frames)
    first = bake_chosen(armature)
    motion = bake_chosen(armature)
    assert_same_motion(motion, first)  # so the second began from the source too
    np.testing.assert_allclose(heads(armature, frames, names) * metres, motion.in_world()[0], atol=2e-4)
    assert_same_motion(read_played_motion(armature, bpy.context.scene), motion)
    np.testing.assert_allclose(finger(armature, frames), fingers, atol=1e-5)
    bpy.ops.surefoot.show(restored=False)
    np.testing.assert_allclose(poses(armature, frames), before, atol=1e-5)


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_rig_is_read_and_keyed_exactly(style, walk, scene):
    armature = build(style, walk)
    read = read_played_motion(armature, scene)
    assert_same_motion(read, walk)
    np.testing.assert_allclose(read.skeleton.joints, walk.skeleton.joints, atol=1e-5)
    assert_bakes_exactly(armature, range(style.first_frame, style.first_frame + len(walk)), style.names, style.metres)


@pytest.mark.parametrize("style", AS_THEY_ARRIVE.values(), ids=AS_THEY_ARRIVE)
def test_what_plays_is_what_the_engine_reported(style, walk, scene):
    armature = build(style, walk)
    scene.surefoot.floor_height = 0.4 / style.metres
    original = curves(armature)
    keyed = keys(original)
    assert bpy.ops.surefoot.restore() == {"FINISHED"}

    played, report = measure(read_played_motion(armature, scene), 0.4), load_report(armature.animation_data.action)
    assert astuple(report.before) == pytest.approx(astuple(measure(walk, 0.4)), rel=0.01, abs=0.02)
    assert astuple(played) == pytest.approx(astuple(report.after), rel=0.02, abs=0.05)
    assert played.penetration_mm < 1 < report.before.penetration_mm
    assert keys(original) == keyed


@pytest.mark.parametrize("orient_bones", [False, True])
def test_a_rig_that_went_through_fbx(character, walk, scene, tmp_path, orient_bones):
    path = str(tmp_path / "walk.fbx")
    bpy.ops.export_scene.fbx(filepath=path, bake_anim_simplify_factor=0)
    bpy.ops.import_scene.fbx(filepath=path, automatic_bone_orientation=orient_bones)
    armature = next(obj for obj in scene.objects if obj.type == "ARMATURE" and obj != character)
    read = read_played_motion(armature, scene)
    # Orienting bones connects the pelvis to the root, so Blender itself then plays the walk on the spot.
    assert_same_motion(read, replace(walk, root=read.root) if orient_bones else walk)
    motion = bake_chosen(armature)
    assert_same_motion(read_played_motion(armature, scene), motion)


def test_rest_pose_turned_off_the_axes(walk, scene):
    armature = build(Style(space=placed(rotation=(1.1, 0.4, 0.7))), walk)
    read = read_played_motion(armature, scene)
    np.testing.assert_allclose(read.in_world()[0], walk.in_world()[0], atol=2e-4)
    np.testing.assert_allclose(read.skeleton.offsets, walk.skeleton.offsets, atol=0.015)
    assert_bakes_exactly(armature, range(1, len(walk) + 1))


def test_animated_parent_and_object(walk, scene):
    armature, frames = build(Style(), walk), range(1, len(walk) + 1)
    armature.parent = cart = bpy.data.objects.new("Cart", None)
    scene.collection.objects.link(cart)
    for frame, amount in ((1, 0.0), (len(walk), 0.7)):
        cart.location.x = armature.rotation_euler.z = amount
        cart.keyframe_insert("location", frame=frame)
        armature.keyframe_insert("rotation_euler", frame=frame)
    np.testing.assert_allclose(read_played_motion(armature, scene).in_world()[0], heads(armature, frames), atol=2e-4)
    assert_bakes_exactly(armature, frames)


def test_mirrored_object_is_solved_in_the_mirror(walk):
    armature = build(Style(), walk)
    armature.scale.x = -1
    motion = bake_chosen(armature)
    np.testing.assert_allclose(heads(armature, range(1, len(walk) + 1)) * [-1, 1, 1], motion.in_world()[0], atol=2e-4)


def test_a_larger_object_is_a_larger_person(walk, scene):
    armature = build(Style(), walk)
    armature.scale = (1.5,) * 3
    assert read_played_motion(armature, scene).skeleton.size == pytest.approx(1.5 * walk.skeleton.size, rel=1e-4)


def test_nla_strip_moved_and_slowed(walk, scene):
    armature = build(Style(root=None), walk)
    push_down(armature, 21).scale = 2
    assert_same_motion(read_played_motion(armature, scene)[::2], walk)
    assert_bakes_exactly(armature, range(21, 20 + 2 * len(walk)))
    assert armature.animation_data.action is None


def test_correction_layer_over_a_strip(walk):
    armature = build(Style(root=None), walk)
    push_down(armature, 1)
    armature.animation_data.action = bpy.data.actions.new("Layer")
    for name in ("left_index1", "left_elbow"):
        armature.pose.bones[name].rotation_quaternion = (0.9, 0.3, 0, 0.3)
        armature.pose.bones[name].keyframe_insert("rotation_quaternion", frame=4)
    armature.animation_data.action_blend_type, armature.animation_data.action_influence = "COMBINE", 0.5
    assert_bakes_exactly(armature, range(1, len(walk) + 1))
    assert armature.animation_data.action_blend_type == "COMBINE"


def test_joints_without_keys_return_to_their_pose(walk):
    armature = build(Style(), walk)
    for frame in range(1, len(walk) + 1):
        armature.pose.bones["left_wrist"].keyframe_delete("rotation_quaternion", frame=frame)
    assert_bakes_exactly(armature, range(1, len(walk) + 1))


def test_frame_rate_is_fps_over_base(walk, scene):
    armature = build(Style(), walk)
    scene.render.fps, scene.render.fps_base = 60, 1.001
    assert read_played_motion(armature, scene).fps == pytest.approx(59.94, abs=0.001)


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ", "ZXY", "AXIS_ANGLE"])
@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 1, 0), (0.6, 0, 0.8)], ids=["flip", "turn", "tumble"])
def test_nothing_spins_between_frames(mode, axis, walk):
    armature, step = build(Style(modes=(mode,)), walk), 0.7

    def spinning(motion):
        rotations = np.repeat(motion.rotations[:1], len(motion), axis=0)
        rotations[:, 0] = rotations[:, 0] @ rotvec_to_matrix(np.outer(step * (np.arange(len(motion)) - 2.4), axis))
        return replace(motion, rotations=rotations)

    bake_chosen(armature, spinning)
    turns = at_frames(np.arange(1, len(walk), 0.5), lambda: armature.pose.bones["pelvis"].matrix.to_quaternion())
    angles = 2 * np.arccos(np.minimum(np.abs((turns[1:] * turns[:-1]).sum(1)), 1))
    assert angles.min() > 0.1 and angles.max() < step
