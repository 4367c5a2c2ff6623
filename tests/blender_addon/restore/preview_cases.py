"""A restore's preview poses the character as its keys would, and leaves no trace."""

from contextlib import closing, contextmanager

import bpy
import numpy as np
import pytest
from baking import bake_chosen, disturbed
from characters import build
from observing import curves, inventory, keys, poses

from blender_addon.bake.clip import ArmatureClip
from blender_addon.bake.records import RESTORED
from blender_addon.push.preview import live
from blender_addon.restore.preview import RestorePreview
from blender_addon.steps import run_to_end

FRAMES = (1, 7, 16, 30)


@contextmanager
def previewing(armature):
    clip = ArmatureClip(armature, bpy.context.scene, source_for=RESTORED)
    reading = run_to_end(clip.read())
    with closing(RestorePreview([clip], [reading])) as preview:
        preview.start([disturbed(reading.motion)])
        preview.update()
        yield preview


def channels(armature):
    bpy.context.view_layer.update()
    return [[list(row) for row in bone.matrix_basis] for bone in armature.pose.bones], list(armature.keys())


def test_it_plays_as_the_keys_will_and_the_bake_is_not_disturbed(walk):
    armature = build("mixamo", walk, centimetres=True, skinned=False)
    original = poses(armature, FRAMES)
    with previewing(armature):
        previewed = poses(armature, FRAMES)
        bake_chosen(armature)
    np.testing.assert_allclose(poses(armature, FRAMES), previewed, atol=1e-4)
    bpy.ops.surefoot.show(restored=False)
    np.testing.assert_allclose(poses(armature, FRAMES), original, atol=1e-5)


@pytest.mark.parametrize("has_result", [False, True])
def test_it_leaves_the_scene_as_it_was(character, has_result):
    if has_result:
        bake_chosen(character, lambda motion: disturbed(motion, seed=1))
    handlers = bpy.app.handlers.frame_change_post, bpy.app.handlers.save_pre
    played = poses(character, FRAMES)
    before = inventory(), keys(curves(character)), channels(character), [*map(len, handlers)]
    with previewing(character):
        assert abs(poses(character, FRAMES) - played).max() > 0.1
    assert (inventory(), keys(curves(character)), channels(character), [*map(len, handlers)]) == before


def test_a_pose_that_is_not_keyed_yet_comes_back(character):
    bpy.context.view_layer.update()
    character.pose.bones["head"].rotation_quaternion = (0.8, 0.6, 0, 0)
    before = channels(character)
    with previewing(character):
        assert channels(character) != before
    assert channels(character) == before


def test_it_is_not_saved_and_goes_on_after_a_save(character, tmp_path):
    path, before = str(tmp_path / "shot.blend"), channels(character)
    with previewing(character) as preview:
        previewed = channels(character)
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
        preview.update()
        assert channels(character) == previewed
    with bpy.data.libraries.load(path) as (_, saved):  # unlike opening the file, this calls no handler
        saved.objects = [character.name]
    assert channels(saved.objects[0]) == before


def test_it_gives_way_to_the_preview_of_a_push(character):
    before = channels(character)
    with previewing(character) as preview:
        live.start(bpy.context.scene)
        preview.update()
        assert channels(character) == before
        live.stop()


def test_the_character_can_be_deleted_meanwhile(character, scene):
    with previewing(character) as preview:
        bpy.data.objects.remove(character)
        scene.frame_set(3)
        preview.update()
