"""Whatever cannot be restored gets one line that says why, and leaves the file as it was."""

import time

import bpy
import pytest
from baking import push_down
from observing import action_names, curves, inventory, keys

from blender_addon.core.errors import SurefootError
from blender_addon.preferences import get_preferences
from blender_addon.restore.run import restore_selected
from blender_addon.steps import POLL_SECONDS, run_to_end


def assert_refused(words):
    before = inventory()
    with pytest.raises(RuntimeError, match=words) as refusal:
        bpy.ops.surefoot.restore()
    assert len(str(refusal.value).strip().splitlines()) == 1
    assert inventory() == before


def no_selection(armature):
    armature.select_set(False)
    bpy.context.view_layer.objects.active = None


def no_animation(armature):
    armature.animation_data_clear()


def one_arm(armature):
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for bone in (*bones["left_shoulder"].children_recursive, bones["left_shoulder"]):
        bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")


def chosen_twice(armature):
    armature.surefoot_bones.neck = "head"


def chosen_across(armature):
    armature.surefoot_bones.left_knee, armature.surefoot_bones.left_ankle = "left_knee", "right_ankle"
    armature.surefoot_bones.right_knee, armature.surefoot_bones.right_ankle = "right_knee", "left_ankle"


def mirrored_bone(armature):
    armature.pose.bones["left_knee"].scale = (-1, -1, -1)


def zero_length(armature):
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    bones["left_ankle"].head = bones["left_knee"].head
    bpy.ops.object.mode_set(mode="OBJECT")


def nan_key(armature):
    next(curve for curve in curves(armature) if "location" in curve.data_path).keyframe_points[4].co.y = float("nan")


def three_frames(armature):
    for curve in curves(armature):
        while len(curve.keyframe_points) > 3:
            curve.keyframe_points.remove(curve.keyframe_points[-1])


def stray_key(armature):
    armature.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=900_000)


def uneven_scale(armature):
    armature.scale.z = 1.3


def zero_scale(armature):
    armature.pose.bones["spine2"].scale = (0, 0, 0)


def rest_position(armature):
    armature.data.pose_position = "REST"


def edit_mode(armature):
    bpy.ops.object.mode_set(mode="EDIT")


def solo_track(armature):
    push_down(armature, 1)
    armature.animation_data.nla_tracks[0].is_solo = True


def tweak_mode(armature):
    strip = push_down(armature, 1)
    armature.animation_data.nla_tracks.active = armature.animation_data.nla_tracks[0]
    strip.select = armature.animation_data.use_tweak_mode = True


def driver(armature):
    armature.pose.bones["pelvis"].driver_add("location", 1).driver.expression = "0.5"


FAULTS = {
    no_selection: "No armature",
    no_animation: "no animation",
    one_arm: "two arms .* left_shoulder, left_elbow. Choose",
    chosen_twice: "head stands for both neck and head",
    chosen_across: "right_ankle .left_ankle. does not hang from left_knee",
    mirrored_bone: "left_knee has a negative scale",
    zero_length: "left_knee to left_ankle has zero length",
    nan_key: "pelvis has a NaN .* frame [45]",
    three_frames: "3 frames",
    stray_key: "900000 frames",
    uneven_scale: "object has a scale",
    zero_scale: "spine2 has a scale",
    rest_position: "Rest Position",
    edit_mode: "Edit Mode",
    solo_track: "solo",
    tweak_mode: "being edited",
    driver: "keeps pelvis from its keys",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_fault_is_refused(fault, character):
    fault(character)
    assert_refused(FAULTS[fault])


def test_a_linked_armature_is_refused(character, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {character})
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = [character.name]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    bpy.context.view_layer.objects.active = wanted.objects[0]
    assert_refused("linked")


def test_a_constraint_is_no_obstacle(character):
    character.pose.bones["head"].constraints.new("LIMIT_ROTATION")
    assert bpy.ops.surefoot.restore() == {"FINISHED"}


@pytest.mark.parametrize(("python", "words"), [("", "carries no engine"), ("/no/such/python", "Cannot start")])
def test_a_wrong_interpreter_is_named_and_can_be_mended(python, words, character):
    settings = get_preferences(bpy.context)
    right, settings.engine_python = settings.engine_python, python
    try:
        assert_refused(words)
    finally:
        settings.engine_python = right
    assert bpy.ops.surefoot.restore() == {"FINISHED"}


def steps_up_to(stage):
    steps = restore_selected(bpy.context)
    while (status := next(steps)).stage != stage:
        time.sleep(POLL_SECONDS * status.waiting)
    return steps


def edit_a_key(armature):
    curves(armature)[5].keyframe_points[2].co.y += 0.1


def move(armature):
    armature.location.x = 1


def delete(armature):
    bpy.data.objects.remove(armature)


def change_rate(armature):
    bpy.context.scene.render.fps = 24


@pytest.mark.parametrize("meddle", [edit_a_key, move, delete, change_rate])
def test_a_change_meanwhile_stops_the_bake(meddle, character):
    steps = steps_up_to("Starting the engine")
    meddle(character)
    before = inventory()
    with pytest.raises(SurefootError, match="while Surefoot was working"):
        run_to_end(steps)
    assert inventory() == before


def test_renaming_scrubbing_and_deselecting_meanwhile_do_no_harm(character, scene):
    steps = steps_up_to("Starting the engine")
    character.name = "Hero"
    scene.frame_set(9)
    bpy.context.view_layer.objects.active = None
    run_to_end(steps)
    assert character.animation_data.action.name == "walk Restored" and scene.frame_current == 9


@pytest.mark.parametrize("stage", ["Reading the animation", "Starting the engine", "Making keys", "Writing keys"])
def test_cancelling_at_any_stage_leaves_nothing(character, stage):
    before = inventory()
    steps_up_to(stage).close()
    assert inventory() == before


def steps_with_a_draft():
    steps = steps_up_to("Writing keys")
    while not (drafts := [action for action in bpy.data.actions if action.name.startswith(".")]):
        next(steps)
    for _ in range(5):
        next(steps)
    return steps, drafts[0]


def test_half_written_keys_are_never_saved_and_go_with_a_cancel(character):
    before, (steps, draft) = inventory(), steps_with_a_draft()
    assert draft.users == 0 and inventory()[0] == before[0]
    steps.close()
    assert inventory() == before


def test_keys_that_an_undo_takes_back_are_written_again(character):
    channels, (steps, draft) = keys(curves(character)).keys(), steps_with_a_draft()
    earlier, name = draft.copy(), draft.name  # what an undo step of this moment would bring back
    for _ in range(5):
        next(steps)
    bpy.data.actions.remove(draft)
    earlier.name = name
    run_to_end(steps)
    assert action_names() == ["walk", "walk Restored"]
    assert keys(curves(character)).keys() >= channels
