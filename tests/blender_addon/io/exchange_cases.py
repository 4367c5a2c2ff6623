"""People, cameras and bodies coming in, and results going out to other programs."""

import shutil
import sys
from dataclasses import replace

import addon_utils
import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from observing import assert_same_motion, at_frames, heads, inventory

from blender_addon import compat
from blender_addon.core.formats import read_capture, read_captures, save
from blender_addon.core.motion.footage import Footage
from blender_addon.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix
from blender_addon.core.motion.skeleton import JOINT_NAMES, PARENTS, Skeleton
from blender_addon.io.exporting import read_played_motion
from blender_addon.preferences import get_preferences
from tests.made_up_model import model_arrays
from tests.positions import POSE2SIM, make_trc, place_points, write_mdm


def imported(path, **options):
    assert bpy.ops.surefoot.import_motion(filepath=str(path), **options) == {"FINISHED"}
    return bpy.context.view_layer.objects.active


def frames_of(motion, first=1):
    return range(first, first + len(motion))


def project_joints(armature, frames):
    """(T, 22, 2) the joints' pixels, as Blender's own camera sees them."""
    scene = bpy.context.scene
    size = scene.render.resolution_x, scene.render.resolution_y

    def look():
        places = (armature.matrix_world @ armature.pose.bones[name].head for name in JOINT_NAMES)
        return [world_to_camera_view(scene, scene.camera, place)[:2] for place in places]

    return (at_frames(frames, look) * [1, -1] + [0, 1]) * size


@pytest.fixture
def filmed(walk):
    """Floating and tilted, so that a restore has far to carry the camera. Its lens is off the picture's middle."""
    cameras = np.tile(np.eye(4), (len(walk), 1, 1))
    cameras[:, :3, :3], cameras[:, :3, 3] = Y_UP_TO_Z_UP, np.linspace((0, 1, 6), (0.5, 1, 6), len(walk))
    lens, masks = np.array([[600.0, 0, 300], [0, 600, 250], [0, 0, 1]]), np.zeros((len(walk), 480, 640), bool)
    motion = replace(walk, footage=Footage(lens, cameras, masks=masks))
    return motion.turned(rotvec_to_matrix(np.array([0.08, 0, 0]))).shifted(np.array([0, 0, 0.5]))


@pytest.mark.parametrize("unit", [1, 0.01])
def test_the_camera_sees_the_character_where_the_capture_did(filmed, scene, tmp_path, unit):
    scene.unit_settings.scale_length = unit
    save(filmed, tmp_path / "a.npz")
    armature, expected = imported(tmp_path / "a.npz"), filmed.footage.project(filmed.in_world()[0])
    armature.location, armature.rotation_euler = (1, 2, 0), (0, 0, 1)
    np.testing.assert_allclose(project_joints(armature, frames_of(filmed)), expected, atol=0.05)
    assert all(child.type == "MESH" for child in imported(tmp_path / "a.npz", camera=False).children)


@pytest.mark.parametrize("repair", [True, False])
def test_the_camera_is_carried_through_a_restore_and_back(filmed, scene, tmp_path, repair):
    save(filmed, tmp_path / "a.npz")
    armature, frames, scene.surefoot.repair = imported(tmp_path / "a.npz"), frames_of(filmed), repair
    before, heights = project_joints(armature, frames), heads(armature, frames)[..., 2]
    bpy.ops.surefoot.restore()
    assert (heights - heads(armature, frames)[..., 2]).mean() > 0.4
    assert np.linalg.norm(project_joints(armature, frames) - before, axis=-1).mean() < 8
    bpy.ops.surefoot.show()
    np.testing.assert_allclose(project_joints(armature, frames), before, atol=0.01)


@pytest.mark.parametrize("video", ["sound", "broken"])
def test_a_real_captures_video_is_its_cameras_background(shared, scene, tmp_path, video):
    folder = shutil.copytree(shared / "files/gvhmr/tennis", tmp_path / "Zoë's 网球", copy_function=shutil.copyfile)
    if video == "broken":
        (folder / "0_input_video.mp4").write_bytes(b"cut")
    assert imported(folder / "hmr4d_results.pt").name == folder.name
    assert (scene.render.resolution_x, scene.render.resolution_y) == (812, 720)
    plates = [(each.clip.frame_start, each.clip.frame_duration) for each in scene.camera.data.background_images]
    assert plates == ([(1, 312)] if video == "sound" else [])


def test_everybody_in_a_real_scene_is_imported(shared, scene):
    path = shared / "files/meshcapade/football.mcs"
    assert imported(path).name == "football 1"
    armatures = sorted(bpy.context.selected_objects, key=lambda armature: armature.name)
    assert (scene.render.fps, scene.frame_end) == (25, 229)
    for armature, capture in zip(armatures, read_captures(path), strict=True):
        np.testing.assert_allclose(heads(armature, [1, 166]), capture.motion.in_world()[0][[0, 165]], atol=1e-4)


def test_markers_and_generated_positions_are_fitted_in_blender(walk, scene, tmp_path):
    (tmp_path / "walk.trc").write_text(make_trc(place_points(walk, POSE2SIM), POSE2SIM))
    for path, tolerance in ((tmp_path / "walk.trc", 0.05), (write_mdm(tmp_path / "results.npy", [walk]), 0.01)):
        np.testing.assert_allclose(heads(imported(path), frames_of(walk)), walk.in_world()[0], atol=tolerance)


def test_several_files_come_in_at_their_own_frames_or_none_does(walk, scene, tmp_path):
    save(walk, tmp_path / "first.bvh")
    save(walk, tmp_path / "late.npz")
    np.savez(tmp_path / "late.npz", **dict(np.load(tmp_path / "late.npz")), frame_ids=np.arange(len(walk)) + 10)
    files, before = [{"name": "first.bvh"}, {"name": "late.npz"}], inventory()
    with pytest.raises(RuntimeError, match=r"absent\.npz"):
        bpy.ops.surefoot.import_motion(directory=str(tmp_path), files=[*files, {"name": "absent.npz"}])
    assert inventory() == before
    bpy.ops.surefoot.import_motion(directory=str(tmp_path), files=files)
    assert scene.frame_end == 10 + len(walk)
    for name, first in (("first", 1), ("late", 11)):
        np.testing.assert_allclose(heads(scene.objects[name], frames_of(walk, first)), walk.in_world()[0], atol=1e-4)


def test_the_animator_overrides_the_up_axis_and_the_unit(walk, scene, tmp_path):
    lying = walk.turned(Y_UP_TO_Z_UP)
    save(
        replace(lying, root=(lying.root - walk.skeleton.joints[0]) * 100 + walk.skeleton.joints[0]), tmp_path / "a.npz"
    )
    assert_same_motion(read_played_motion(imported(tmp_path / "a.npz", up="-Y", unit="cm"), scene), walk)


def test_a_body_model_gives_its_joints_and_mesh_and_the_export_its_betas(walk, scene, tmp_path):
    arrays, betas = model_arrays(Skeleton.mean().joints, PARENTS), np.array([2.0, -1.5])
    np.savez(tmp_path / "model.npz", **arrays)
    save(walk, tmp_path / "a.npz")
    stored = dict(np.load(tmp_path / "a.npz"))
    np.savez(tmp_path / "a.npz", poses=stored["poses"], trans=stored["trans"], betas=betas, fps=30)
    get_preferences(bpy.context).body_model = str(tmp_path / "model.npz")
    try:
        armature = imported(tmp_path / "a.npz")
    finally:
        get_preferences(bpy.context).body_model = ""
    expected = read_capture(tmp_path / "a.npz", body_model=tmp_path / "model.npz").motion.in_world()[0]
    scene.frame_set(9)
    mesh = armature.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    middles = np.array([vertex.co for vertex in mesh.vertices]).reshape(-1, 6, 3).mean(1)
    np.testing.assert_allclose(middles[:22], expected[8], atol=1e-4)
    bpy.ops.surefoot.export_motion(filepath=str(tmp_path / "out.smpl"))
    np.testing.assert_allclose(np.load(tmp_path / "out.smpl")["shapeParameters"], betas)


def test_a_bvh_from_blenders_own_exporter_is_read(character, walk, tmp_path):
    addon_utils.enable("io_anim_bvh")
    bpy.ops.export_anim.bvh(filepath=str(tmp_path / "out.bvh"), frame_start=1, frame_end=len(walk))
    np.testing.assert_allclose(read_capture(tmp_path / "out.bvh").motion.in_world()[0], walk.in_world()[0], atol=1e-4)


@pytest.mark.skipif(bpy.app.version < (3, 5) and sys.version_info >= (3, 11), reason="its importer fails on 3.11")
def test_blenders_own_importer_plays_an_exported_bvh_the_same(character, walk, tmp_path):
    addon_utils.enable("io_anim_bvh")
    bpy.ops.surefoot.export_motion(filepath=str(tmp_path / "out.bvh"))
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "out.bvh"), global_scale=0.01)
    np.testing.assert_allclose(heads(bpy.context.object, frames_of(walk)), walk.in_world()[0], atol=1e-4)


@pytest.mark.parametrize(
    ("addon", "kind", "suffix"), [("io_scene_fbx", "fbx", "fbx"), ("io_scene_gltf2", "gltf", "glb")]
)
def test_a_result_survives_export_and_import(character, walk, scene, tmp_path, addon, kind, suffix):
    addon_utils.enable(addon)
    bpy.ops.surefoot.restore()
    restored, path = read_played_motion(character, scene), str(tmp_path / f"out.{suffix}")
    options = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False} if kind == "fbx" else {}
    getattr(bpy.ops.export_scene, kind)(filepath=path, **options)
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
    # Blender 3.4 fails on a glTF's own normals, with numpy 1.24.
    getattr(bpy.ops.import_scene, kind)(filepath=path, **({} if kind == "fbx" else {"import_shading": "SMOOTH"}))
    (armature,) = (each for each in scene.objects if each.type == "ARMATURE")
    if kind == "gltf":  # it holds the original too, each action by its name
        (action,) = (action for action in bpy.data.actions if "Restored" in action.name)
        compat.assign(armature.animation_data, action, compat.NO_SLOT)
    np.testing.assert_allclose(read_played_motion(armature, scene).in_world()[0], restored.in_world()[0], atol=0.002)
