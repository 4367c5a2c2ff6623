"""A new result replaces the old one and starts from the original, which is never lost."""

import bpy
import numpy as np
import pytest
from baking import bake_chosen, disturbed, push_down
from observing import action_names, assert_same_motion, at_frames, curves, heads, keys, reopened

from blender_addon.bake.takes import load_report
from blender_addon.core.review import ReviewSpan
from blender_addon.io.exporting import read_played_motion


@pytest.mark.parametrize("from_original", [False, True])
def test_restoring_again_starts_from_the_source_and_replaces_its_result(character, from_original):
    bpy.ops.surefoot.restore()
    first = load_report(character.animation_data.action)
    bpy.ops.surefoot.show(restored=not from_original)
    bpy.ops.surefoot.restore()
    assert load_report(character.animation_data.action).before == first.before
    assert action_names() == ["walk", "walk Restored"]
    assert character.animation_data.action.name == "walk Restored"
    assert len(bpy.data.scenes) == 1 and len(bpy.data.objects) == 2


def test_restore_keeps_the_first_frames_place_and_heading(character):
    character.location, character.rotation_euler = (3, -2, 0), (0, 0, 2.1)

    def place_and_heading():
        pelvis, left, right = heads(character, [1], ("pelvis", "left_hip", "right_hip"))[0]
        return pelvis[:2], complex(*(left - right)[:2])

    place, heading = place_and_heading()
    bpy.ops.surefoot.restore()
    new_place, new_heading = place_and_heading()
    assert np.linalg.norm(new_place - place) < 0.01
    assert abs(np.angle(new_heading / heading, deg=True)) < 3


def test_an_edited_result_is_kept(character, tmp_path):
    bake_chosen(character)
    curves(character)[0].keyframe_points[3].co.y += 0.1
    bake_chosen(character)
    bake_chosen(character)
    reopened(tmp_path / "shot.blend")
    assert action_names() == ["walk", "walk Restored", "walk Restored.001"]


def test_an_edited_copy_of_a_result_is_kept(character):
    bake_chosen(character)
    copy = character.animation_data.action = character.animation_data.action.copy()
    curves(character)[0].keyframe_points[3].co.y += 0.1
    bpy.ops.surefoot.show(restored=False)
    bpy.ops.surefoot.show(restored=True)
    assert character.animation_data.action == copy
    bake_chosen(character)
    assert copy.use_fake_user


def test_a_result_that_is_used_elsewhere_is_kept(character):
    bake_chosen(character)
    other = bpy.data.objects.new("Other", None)
    other.animation_data_create().action = character.animation_data.action
    bake_chosen(character)
    assert other.animation_data.action not in (None, character.animation_data.action)


def test_each_source_has_its_own_result(character):
    first = character.animation_data.action
    second = first.copy()
    second.name = "run"
    for source in (first, second, first, second):
        character.animation_data.action = source
        bake_chosen(character)
    assert action_names() == ["run", "run Restored", "walk", "walk Restored"]


@pytest.mark.parametrize("saved_showing_result", [True, False])
def test_both_versions_survive_save_and_reload(character, walk, tmp_path, saved_showing_result):
    result = bake_chosen(character)
    bpy.ops.surefoot.show(restored=saved_showing_result)
    armature = reopened(tmp_path / "shot.blend")
    assert bpy.data.actions["walk"].use_fake_user
    for restored, expected in ((False, walk), (True, result)):
        bpy.ops.surefoot.show(restored=restored)
        assert_same_motion(read_played_motion(armature, bpy.context.scene), expected)


def test_a_result_whose_source_was_deleted_is_the_new_original(character):
    first = bake_chosen(character)
    bpy.data.actions.remove(bpy.data.actions["walk"])
    assert_same_motion(bake_chosen(character, lambda motion: motion), first)
    assert action_names() == ["walk Restored", "walk Restored Restored"]


def test_the_mannequin_stands_for_its_armature(character):
    bpy.context.view_layer.objects.active = character.children[0]
    bpy.ops.surefoot.restore()
    assert character.animation_data.action.name == "walk Restored"


def test_keys_are_grouped_by_bone_and_only_the_pelvis_travels(character):
    bake_chosen(character)
    assert all(f'["{curve.group.name}"]' in curve.data_path for curve in curves(character))
    assert {curve.group.name for curve in curves(character) if curve.data_path.endswith("location")} == {"pelvis"}


def test_markers_follow_the_latest_take_and_spare_the_animators_own(scene, clip_path, tmp_path):
    scene.frame_start = 101
    bpy.ops.surefoot.import_motion(filepath=clip_path)
    scene.timeline_markers.new("Check 103-106: may hang", frame=103)
    spans = [ReviewSpan(2, 5, "may hang, so they were kept", ""), ReviewSpan(9, 9, "may glide", "")]
    bake_chosen(bpy.context.view_layer.objects.active, spans=spans)
    assert sorted(marker.frame for marker in scene.timeline_markers) == [103, 103, 110]
    bake_chosen(reopened(tmp_path / "shot.blend"), spans=[ReviewSpan(0, 1, "fell", "", failed=True)])
    assert sorted(bpy.context.scene.timeline_markers.keys()) == ["Check 103-106: may hang", "Failed 101-102: fell"]


@pytest.mark.parametrize("in_nla", [False, True])
def test_keyed_correctives_follow_the_take(character, walk, in_nla):
    mesh, frames = character.children[0], range(1, len(walk) + 1)
    # The left hip's second entry, the left knee's last, one that was never keyed, and one of the hand's.
    names = ("Basis", "Pose001", "Pose035", "Pose002", "Pose190", "Smile")
    blocks = [mesh.shape_key_add(name=name) for name in names][1:]
    for block in blocks:
        block.slider_min, block.value = -2, 0.25
        if block.name != "Pose002":
            block.keyframe_insert("value", frame=1)
    shape_keys = mesh.data.shape_keys
    original = curves(shape_keys)
    keyed = keys(original)
    if in_nla:
        push_down(shape_keys, 1)

    def values():
        return at_frames(frames, lambda: [block.value for block in blocks])

    bake_chosen(character)
    motion = bake_chosen(character, lambda motion: disturbed(motion, seed=1))
    expected = np.full((len(walk), len(blocks)), 0.25)
    expected[:, 0], expected[:, 1] = motion.rotations[:, 1, 0, 1], motion.rotations[:, 4, 2, 2] - 1
    np.testing.assert_allclose(values(), expected, atol=1e-5)
    bpy.ops.surefoot.show(restored=False)
    np.testing.assert_allclose(values(), 0.25)
    bpy.ops.surefoot.show(restored=True)
    np.testing.assert_allclose(values(), expected, atol=1e-5)
    assert keys(original) == keyed and len(bpy.data.actions) == 4
