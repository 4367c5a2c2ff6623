"""An imported armature keeps its footage through what animators do to it."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from baking import bake_chosen, push_down
from observing import curves, inventory, reopened

from blender_addon.bake.clip import ArmatureClip
from blender_addon.bake.records import RESTORED
from blender_addon.core.formats import save
from blender_addon.core.motion.footage import Footage
from blender_addon.core.motion.rotations import Y_UP_TO_Z_UP
from blender_addon.io.footage import NO_LONGER_MATCHES, attach_footage
from blender_addon.steps import run_to_end


@pytest.fixture
def filmed_path(walk, tmp_path):
    cameras = np.tile(np.eye(4), (len(walk), 1, 1))
    cameras[:, :3, :3], cameras[:, :3, 3] = Y_UP_TO_Z_UP, np.linspace((0, 1, 6), (0.5, 1, 6), len(walk))
    footage = Footage(np.array([[600.0, 0, 320], [0, 600, 240], [0, 0, 1]]), cameras)
    keypoints = np.dstack([footage.project(walk.in_world()[0][:, :17]), np.ones((len(walk), 17))])
    masks = np.random.default_rng(0).random((len(walk), 480, 640)) < 0.01
    footage = replace(footage, keypoints=keypoints, masks=masks)
    save(replace(walk, footage=footage, missing=np.isin(np.arange(len(walk)), [5, 6])), tmp_path / "filmed.npz")
    return str(tmp_path / "filmed.npz")


@pytest.fixture
def filmed(filmed_path):
    bpy.ops.surefoot.import_motion(filepath=filmed_path)
    return bpy.context.view_layer.objects.active


def read(armature):
    bpy.context.view_layer.update()
    return attach_footage(armature, run_to_end(ArmatureClip(armature, bpy.context.scene, source_for=RESTORED).read()))


def assert_lines_up(armature, pixels=0.1):
    motion, notes = read(armature)
    keypoints = motion.footage.keypoints
    errors = np.linalg.norm(motion.footage.project(motion.in_world()[0][:, :17]) - keypoints[..., :2], axis=-1)
    assert not notes and errors[keypoints[..., 2] > 0].max() < pixels
    assert motion.footage.masks.shape == (len(motion), 480, 640) and motion.footage.masks.any()
    return motion


def retime(armature, change):
    for curve in curves(armature):
        for key in curve.keyframe_points:
            key.co.x = change(key.co.x)
        curve.update()


def test_footage_survives_a_restore_and_a_reload_without_its_file(filmed, tmp_path):
    bake_chosen(filmed)
    (tmp_path / "filmed.npz").unlink()
    assert np.flatnonzero(assert_lines_up(reopened(tmp_path / "shot.blend")).missing).tolist() == [5, 6]


@pytest.mark.parametrize("scale", [(1, 1, 1), (1.3, 1.3, 1.3), (-1, 1, 1)])
def test_footage_follows_the_object_and_the_keys(filmed, scale):
    filmed.location, filmed.rotation_euler, filmed.scale = (3, -2, 0.4), (0.1, 0, 2), scale
    retime(filmed, lambda frame: frame + 100)
    assert_lines_up(filmed)


def test_footage_follows_a_strip(filmed):
    push_down(filmed, 40)
    assert_lines_up(filmed)


@pytest.mark.parametrize("fps", [24, 60])
def test_footage_is_resampled_for_a_scene_of_another_rate_and_unit(filmed_path, scene, fps):
    scene.render.fps, scene.unit_settings.scale_length = fps, 0.01
    bpy.ops.surefoot.import_motion(filepath=filmed_path, fit_scene=False)
    assert len(assert_lines_up(bpy.context.view_layer.objects.active, pixels=1.5)) in (13, 31)


def test_a_frame_that_the_animator_posed_is_no_longer_missing(filmed):
    curves(filmed)[0].keyframe_points[5].co.y += 0.1
    motion, _ = read(filmed)
    assert motion.footage and np.flatnonzero(motion.missing).tolist() == [6]


@pytest.mark.parametrize("change", [lambda frame: 2 * frame, lambda frame: 17 - frame], ids=["slowed", "reversed"])
def test_footage_is_dropped_with_a_note_once_the_keys_are_another_motion(filmed, change):
    retime(filmed, change)
    motion, notes = read(filmed)
    assert (motion.footage, motion.missing, notes) == (None, None, [NO_LONGER_MATCHES])
    bpy.ops.surefoot.repair()
    assert NO_LONGER_MATCHES in filmed.animation_data.action.surefoot.report


@pytest.mark.parametrize(("video", "told"), [("gone.mp4", "is missing"), ("filmed.npz", "is no video")])
def test_a_chosen_video_that_cannot_be_used_is_refused(filmed, tmp_path, video, told):
    filmed.surefoot_repair.video, before = str(tmp_path / video), inventory()
    with pytest.raises(RuntimeError, match=told):
        bpy.ops.surefoot.restore()
    assert inventory() == before


def test_a_video_needs_a_camera(character, clip_path):
    character.surefoot_repair.video = clip_path
    with pytest.raises(RuntimeError, match="camera"):
        bpy.ops.surefoot.restore()
