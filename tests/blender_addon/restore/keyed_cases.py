"""A jump that is blocked in seven Bezier keys, restored by the real engine."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from characters import build
from observing import at_frames, curves, heads, inventory, keys

from blender_addon.bake.clip import ArmatureClip
from blender_addon.core.formats import read_capture
from blender_addon.core.scene.body import GRAVITY, Body
from blender_addon.core.scene.pin_points import locate_parts
from blender_addon.io.exporting import read_played_motion
from blender_addon.restore.keyed.key_poses import find_key_frames, read_keyed_options

KEYS = (1, 11, 17, 29, 41, 47, 59)


def block(armature):
    for curve in curves(armature):
        points = curve.keyframe_points
        for key in reversed(points):
            if key.co.x not in KEYS:
                points.remove(key, fast=True)
        for key in points:
            key.interpolation = "BEZIER"
        curve.update()
    return armature


@pytest.fixture
def jump_path(clip_path):
    return str(Path(clip_path).with_name("jump.npz"))


@pytest.fixture
def jumper(jump_path):
    bpy.ops.surefoot.import_motion(filepath=jump_path)
    return block(bpy.context.view_layer.objects.active)


def restore(armature):
    """The motion that Blender plays, and where the animator's keys are in the scene."""
    assert bpy.ops.surefoot.restore() == {"FINISHED"}
    report = json.loads(armature.animation_data.action.surefoot.report)
    return read_played_motion(armature, bpy.context.scene), [1 + row for row in report["key_frames"]]


def list_body_keys(armature):
    """The type of the keys on each frame. All of the body's curves must agree."""
    body = [curve for curve in curves(armature) if curve.data_path.startswith("pose.bones") and curve.group]
    (shared,) = {tuple((key.co.x, key.type) for key in curve.keyframe_points) for curve in body}
    return dict(shared)


def test_a_floaty_jump_keeps_its_height_lands_on_its_pin_and_comes_back_as_few_keys(jumper, scene):
    blocked, original = read_played_motion(jumper, scene), keys(own := curves(jumper))
    bpy.ops.surefoot.add_pin(part="LEFT_FOOT", first=41, last=59)
    mark = jumper.surefoot_pins.spans[0].target
    assert np.linalg.norm(locate_parts(blocked)[40, 2] - mark.location) < 1e-3
    mark.location = 0.2, -1.0, 0
    motion, moved = restore(jumper)
    takeoff, landing = moved[2] - 1, moved[4] - 1

    body = Body(motion.skeleton)
    heights = body.centre_of_mass(body.points(motion))[takeoff + 1 : landing, 2]
    seconds = np.arange(len(heights)) / 30
    assert -2 * np.polyfit(seconds, heights, 2)[0] == pytest.approx(GRAVITY, rel=0.02) and landing - takeoff < 18
    assert motion.root[:, 2].max() == pytest.approx(blocked.root[:, 2].max(), abs=0.03)
    assert np.linalg.norm(locate_parts(motion)[landing:, 2] - mark.location, axis=1).max() < 0.01
    types = list_body_keys(jumper)
    assert [frame for frame, kind in types.items() if kind == "KEYFRAME"] == moved
    assert set(types.values()) == {"KEYFRAME", "BREAKDOWN"} and len(types) < 30
    assert keys(own) == original

    scene.frame_current = moved[2]  # a frame that is chosen in the result is stored as the original's
    bpy.ops.surefoot.add_pin(part="RIGHT_HAND")
    assert jumper.surefoot_pins.spans[1].first == KEYS[2]
    bpy.ops.surefoot.remove_pin()
    assert [obj for obj in scene.objects if obj.type == "EMPTY"] == [mark]


def test_with_its_timing_kept_the_keys_stay_and_a_hand_holds_a_moving_object(jump_path, scene):
    armature = block(build("mixamo", read_capture(jump_path).motion, centimetres=True))
    bpy.context.view_layer.objects.active, armature.surefoot_keyed.jumps = armature, "TIMING"
    bpy.context.view_layer.update()
    start = locate_parts(read_played_motion(armature, scene))[48, 1]
    bpy.ops.object.empty_add(location=(0, -1, 1))
    handle, bpy.context.view_layer.objects.active = bpy.context.object, armature
    for frame, handle.location.z, handle.rotation_euler.z in ((49, 1, 0), (59, 1.3, 0.3)):
        handle.keyframe_insert("location", frame=frame)
        handle.keyframe_insert("rotation_euler", frame=frame)
    bpy.ops.surefoot.add_pin(part="RIGHT_HAND", first=49, last=59, target=handle.name)
    armature.surefoot_pins.spans[0].keep_offset = True
    motion, moved = restore(armature)
    matrices = at_frames(range(49, 60), lambda: handle.matrix_world)
    held = (matrices @ np.linalg.inv(matrices[0]) @ [*start, 1])[:, :3]
    assert tuple(moved) == KEYS and np.linalg.norm(locate_parts(motion)[48:, 1] - held, axis=1).max() < 0.01


def test_fingers_are_retimed_with_the_body(jumper):
    bpy.ops.object.mode_set(mode="EDIT")
    finger, wrist = jumper.data.edit_bones.new("finger"), jumper.data.edit_bones["left_wrist"]
    finger.head, finger.tail, finger.parent = wrist.tail, 2 * wrist.tail - wrist.head, wrist
    bpy.ops.object.mode_set(mode="OBJECT")
    for frame in (17, 41):
        jumper.pose.bones["finger"].keyframe_insert("scale", index=0, frame=frame)
    _, moved = restore(jumper)
    (curve,) = (curve for curve in curves(jumper) if "finger" in curve.data_path)
    assert [key.co.x for key in curve.keyframe_points] == [moved[2], moved[4]] != [17, 41]


def test_breakdowns_are_not_held_and_a_capture_has_no_key_poses(jumper, scene, stroll_path):
    for curve in curves(jumper):
        for key in curve.keyframe_points:
            key.type = "BREAKDOWN" if key.co.x == 17 else "EXTREME"
    clip = ArmatureClip(jumper, scene)
    assert find_key_frames(clip) == ((0, 10, 16, 28, 40, 46, 58), (0, 10, 28, 40, 46, 58))
    jumper.surefoot_keyed.hold_poses = False
    assert read_keyed_options(clip)["held_frames"] == ()
    jumper.surefoot_keyed.source = "CAPTURED"
    assert "key_frames" not in read_keyed_options(clip)
    bpy.ops.surefoot.import_motion(filepath=stroll_path)
    assert "jumps" not in read_keyed_options(ArmatureClip(bpy.context.object, scene))


@pytest.mark.parametrize("fault", ["out of reach", "was deleted", "moves with the character"])
def test_a_bad_pin_is_one_line_and_changes_nothing(jumper, scene, fault):
    bpy.ops.surefoot.add_pin(part="RIGHT_HAND", first=50, last=59)
    mark = jumper.surefoot_pins.spans[0].target
    mark.location.x = 3
    if fault == "was deleted":
        scene.collection.objects.unlink(mark)
    elif fault != "out of reach":
        mark.parent = jumper
    before = heads(jumper, KEYS).tolist(), inventory()
    with pytest.raises(RuntimeError, match=rf"^Error: Pin 1 \(right hand\) .*{fault}.*\n$"):
        bpy.ops.surefoot.restore()
    assert (heads(jumper, KEYS).tolist(), inventory()) == before
