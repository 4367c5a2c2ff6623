"""Sparse keys, and results for a frame range, as Blender plays them."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from baking import bake_chosen, push_down
from characters import build
from observing import action_names, at_frames, curves, keys

from blender_addon.bake.thinning import BONE_RADIUS
from blender_addon.core.formats import read_capture
from blender_addon.core.motion.rotations import rotvec_to_matrix
from blender_addon.rig.rig import Rig
from tests.blender_addon.rig.rigify_cases import generated

_AROUND = np.column_stack([np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]) * BONE_RADIUS, np.ones(7)])


def sample_bone_points(armature, frames):
    """(T, bones, 7, 3) each body bone's head in the world, and the points around it."""
    bones = [armature.pose.bones[name] for name, _ in Rig.from_armature(armature).body]
    poses = at_frames(frames, lambda: [(armature.matrix_world @ bone.matrix).normalized() for bone in bones])
    return (_AROUND @ poses.swapaxes(-1, -2))[..., :3]


def farthest(first, second):
    return np.linalg.norm(first - second, axis=-1).max()


def count_baked_keys(armature, source):
    """Leaves out the curves that are still those of `source`, such as the fingers'."""
    return sum(len(points) for channel, points in keys(curves(armature)).items() if points != source.get(channel))


def swayed(motion, rows=None):
    """Every joint is turned, smoothly and only within `rows`."""
    rows = rows or range(len(motion))
    swell = np.zeros(len(motion))
    swell[rows] = np.sin(np.linspace(0, np.pi, len(rows) + 2)[1:-1]) ** 2
    turns = rotvec_to_matrix(swell[:, None, None] * np.random.default_rng(0).normal(0, 0.1, (22, 3)))
    return replace(motion, rotations=motion.rotations @ turns).shifted(swell[:, None] * [0.02, 0, 0.05])


@pytest.fixture(params=["imported", "euler", "fbx", "rigify"])
def anybody(request, stroll_path):
    if request.param == "rigify":
        return generated()
    if request.param == "fbx":
        return build("mixamo", read_capture(stroll_path).motion[20:60], centimetres=True, skinned=False)
    bpy.ops.surefoot.import_motion(filepath=stroll_path)
    if request.param == "euler":
        rig_in_eulers(bpy.context.object)
    return bpy.context.object


def rig_in_eulers(armature):
    """Keyed by hand on every tenth frame, and a whole turn away from where a bake would start."""
    frames = range(1, 76, 10)
    turns = at_frames(frames, lambda: [bone.rotation_quaternion.to_euler("ZXY") for bone in armature.pose.bones])
    places = at_frames(frames, lambda: armature.pose.bones["pelvis"].location)
    armature.animation_data_clear()
    for frame, eulers, place in zip(frames, turns, places, strict=True):
        armature.pose.bones["pelvis"].location = place
        armature.pose.bones["pelvis"].keyframe_insert("location", frame=frame)
        for bone, euler in zip(armature.pose.bones, eulers, strict=True):
            bone.rotation_mode, bone.rotation_euler = "ZXY", euler + np.array([0, 0, 2 * np.pi])
            bone.keyframe_insert("rotation_euler", frame=frame)


def clip_frames(armature):
    first, last = armature.animation_data.action.frame_range
    return range(int(first), int(last) + 1)


def test_sparse_keys_play_within_their_tolerance(anybody):
    frames, source = clip_frames(anybody), keys(curves(anybody))
    bake_chosen(anybody, swayed)
    dense, counts = sample_bone_points(anybody, frames), [count_baked_keys(anybody, source)]
    for tolerance in (0.001, 0.01):
        bake_chosen(anybody, swayed, tolerance=tolerance)
        assert tolerance / 5 < farthest(sample_bone_points(anybody, frames), dense) <= tolerance
        counts.append(count_baked_keys(anybody, source))
    assert counts[0] > counts[1] > counts[2] < counts[0] / 2 and len(action_names()) <= 3


def test_sparse_keys_do_not_stray_between_frames(walker):
    between = np.arange(1.5, 75)
    bake_chosen(walker, swayed)
    dense = sample_bone_points(walker, between)
    bake_chosen(walker, swayed, tolerance=0.005)
    assert farthest(sample_bone_points(walker, between), dense) < 0.015


@pytest.mark.parametrize("tolerance", [None, 0.005])
def test_a_range_leaves_the_other_frames_as_they_were(anybody, tolerance):
    frames, rows = clip_frames(anybody), range(2, 14)
    halves = np.arange(frames[0], frames[-1], 0.5)
    outside = (halves <= frames[rows.start - 1]) | (halves >= frames[rows.stop])
    bake_chosen(anybody, lambda motion: swayed(motion, rows))
    wanted = sample_bone_points(anybody, halves)
    bpy.ops.surefoot.show(restored=False)
    before = sample_bone_points(anybody, halves)
    bake_chosen(anybody, lambda motion: swayed(motion, rows), rows=rows, tolerance=tolerance)
    after = sample_bone_points(anybody, halves)
    assert farthest(after[outside & (halves % 1 == 0)], before[outside & (halves % 1 == 0)]) < 1e-5
    assert farthest(after[outside], before[outside]) < 0.005
    assert farthest(after[::2][6:10], wanted[::2][6:10]) < (tolerance or 0) + 1e-4
    assert farthest(after, wanted) < 0.03 < farthest(after, before)


def test_a_range_keeps_hand_set_keys_and_a_quaternions_sign(walker):
    for curve in curves(walker):
        for key in reversed(curve.keyframe_points[:]):
            if key.co.x % 10 != 1:
                curve.keyframe_points.remove(key, fast=True)
        for key in curve.keyframe_points:
            key.interpolation = "BEZIER"
            key.co.y *= -1 if "quaternion" in curve.data_path else 1
        curve.update()
    own, rows = keys(curves(walker)), range(25, 45)
    bake_chosen(walker, lambda motion: swayed(motion, rows), rows=rows)
    for channel, points in keys(curves(walker)).items():
        assert points[:3] == own[channel][:3] and points[-3:] == own[channel][-3:]


@pytest.mark.parametrize("rows", [range(20), range(50, 75)])
def test_a_range_at_either_end_of_a_layered_strip_leaves_the_rest_as_it_plays(walker, rows):
    push_down(walker, 101)
    walker.pose.bones["head"].rotation_quaternion = 0.9, 0.4, 0, 0
    walker.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=101)
    walker.animation_data.action_influence = 0.5
    outside = [101 + row for row in range(75) if row not in rows]
    before = sample_bone_points(walker, outside)
    bake_chosen(walker, lambda motion: swayed(motion, rows), rows=rows, tolerance=0.005)
    assert farthest(sample_bone_points(walker, outside), before) < 1e-4
