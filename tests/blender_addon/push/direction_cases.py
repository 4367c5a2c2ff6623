"""Presets, keys, pins, marks and a waiting clip reach the simulation, and are baked."""

import bpy
import numpy as np
import pytest
from observing import curves, heads

from blender_addon.core.motion.skeleton import JOINT
from blender_addon.core.scene.pin_points import locate_parts
from blender_addon.io.exporting import read_played_motion
from blender_addon.push.simulation import SimulationCache
from blender_addon.push.viewport.arrows import arrow_to_vector, get_arrow_ends
from blender_addon.steps import run_to_end

ops = bpy.ops.surefoot


def add_empty(scene, location):
    empty = bpy.data.objects.new("Empty", None)
    empty.location = location
    scene.collection.objects.link(empty)
    return empty


def test_a_preset_and_its_direction_are_the_cores(walker, scene):
    walker.surefoot.mass, walker.surefoot.acting = 140, 0.75
    ops.add_push(frame=11, preset="KNOCKOUT")
    hit = scene.surefoot.hits["Knockout 1"]
    hit.mark, hit.has_deadline = add_empty(scene, (1, 2, 0)), True
    described = run_to_end(SimulationCache(scene).update()).scene
    (push,), ahead = described.pushes, read_played_motion(walker, scene).rotations[10, 0, :, 2]
    assert (push.joint, push.mark, push.down_seconds, push.back_by) == ("head", (1, 2), 2, 10 + 3 * scene.render.fps)
    assert push.collapse_seconds and hit.newtons == pytest.approx(3200) and ahead @ push.force < -2000
    assert described.characters[0].acting == 0.75
    hit.back_by = 5
    with pytest.raises(RuntimeError, match="Back By is 5"):
        ops.bake()


def test_the_arrow_of_a_hard_blow_is_shorter_than_the_character(walker, scene):
    ops.add_push(frame=5, newtons=2000)
    tail, tip = get_arrow_ends(hit := scene.surefoot.hits[0])
    assert 1 < np.linalg.norm(tip - tail) < 1.5
    np.testing.assert_allclose(arrow_to_vector(hit, tip - tail), hit.force, atol=0.1)


def test_keys_on_strength_fell_it_even_if_they_were_set_on_a_bake(walker):
    original = curves(walker)
    ops.add_push(frame=5, newtons=20)
    ops.bake(extend=False)
    for frame, walker.surefoot.strength in ((30, 1), (32, 0)):
        walker.keyframe_insert("surefoot.strength", frame=frame)
    for _ in range(2):
        ops.bake(extend=False)
        upright, down = heads(walker, [30, 75])[:, JOINT["head"], 2]
        assert upright > 1.3 and down < 0.5
    assert not any(curve.data_path.startswith("surefoot.") for curve in original)


def test_a_pinned_hand_stays_on_its_object(walker, scene):
    ops.add_pin(part="LEFT_HAND", first=10, last=18)
    ops.add_push(frame=9, newtons=250)
    ops.bake(extend=False)
    held = locate_parts(read_played_motion(walker, scene))[9:18, 0]
    assert np.abs(held - walker.surefoot_pins.spans[0].target.location).max() < 0.01


def test_fingers_wait_with_the_clip(walker, scene):
    bpy.ops.object.mode_set(mode="EDIT")
    bone, wrist = walker.data.edit_bones.new("left_index1"), walker.data.edit_bones["left_wrist"]
    bone.head, bone.tail, bone.parent = wrist.tail, 2 * wrist.tail - wrist.head, wrist
    bpy.ops.object.mode_set(mode="OBJECT")
    finger = walker.pose.bones["left_index1"]
    for frame, finger.scale.x in ((60, 1), (70, 2)):
        finger.keyframe_insert("scale", index=0, frame=frame)
    walker.surefoot.clip_waits = True
    ops.add_push(frame=10, preset="TRIP")
    ops.bake()
    (curve,) = (curve for curve in curves(walker) if curve.data_path == finger.path_from_id("scale"))
    assert curve.range()[0] > 160 and curve.range()[1] <= scene.frame_end
