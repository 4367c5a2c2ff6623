"""Import and export, and the mannequin."""

from dataclasses import replace

import bmesh
import bpy
import numpy as np
import pytest
from observing import assert_same_motion, at_frames, heads, inventory

from blender_addon.core.formats import read_capture, save
from blender_addon.core.motion.skeleton import Skeleton
from blender_addon.core.scene.body import Body


def imported(motion, folder, **options):
    save(motion, folder / "clip.npz")
    assert bpy.ops.surefoot.import_motion(filepath=str(folder / "clip.npz"), **options) == {"FINISHED"}
    return bpy.context.view_layer.objects.active


def exported(folder):
    assert bpy.ops.surefoot.export_motion(filepath=str(folder / "out.npz")) == {"FINISHED"}
    return read_capture(folder / "out.npz").motion


def skin(armature):
    """(vertices, 3) as deformed now."""
    mesh = armature.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", vertices.ravel())
    return vertices


@pytest.mark.parametrize(("fps", "unit"), [(30, 1), (29.97, 0.01)])
def test_import_then_export_gives_the_file_back(walk, scene, tmp_path, fps, unit):
    scene.unit_settings.scale_length = unit
    fingers = np.random.default_rng(0).normal(0, 0.3, (len(walk), 33, 3))
    motion = replace(walk, fps=fps, extra_poses=fingers, skeleton=Skeleton(walk.skeleton.joints * 1.1))
    armature = imported(motion, tmp_path)
    assert (scene.frame_start, scene.frame_end) == (1, len(walk))
    np.testing.assert_allclose(heads(armature, range(1, len(walk) + 1)) * unit, motion.in_world()[0], atol=1e-4)

    back = exported(tmp_path)
    assert_same_motion(back, motion)
    np.testing.assert_allclose(back.skeleton.joints, motion.skeleton.joints, atol=1e-5)
    assert back.fps == pytest.approx(fps)
    bpy.ops.surefoot.restore()
    np.testing.assert_allclose(exported(tmp_path).extra_poses, fingers, atol=1e-6)


def test_import_can_keep_the_scenes_rate(walk, scene, tmp_path):
    scene.render.fps = 60
    armature = imported(walk, tmp_path, fit_scene=False)
    assert (scene.render.fps, scene.frame_end) == (60, 250)
    np.testing.assert_allclose(heads(armature, range(1, 2 * len(walk), 2)), walk.in_world()[0], atol=1e-4)


def test_import_takes_the_true_rate(walk, scene, tmp_path):
    imported(walk, tmp_path, fps=25)
    assert scene.render.fps == 25


def test_import_from_pose_mode_into_a_hidden_collection(character, walk, scene, tmp_path):
    bpy.ops.object.mode_set(mode="POSE")
    scene.collection.children.link(bpy.data.collections.new("Hidden"))
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["Hidden"]
    layer.active_layer_collection.hide_viewport = True
    second = imported(walk, tmp_path)
    assert second != character and bpy.context.selected_objects == [second]


@pytest.mark.parametrize("size", [0.6, 1.0])
def test_the_mannequins_soles_are_the_capsule_bodys(walk, tmp_path, size):
    motion = replace(walk, skeleton=Skeleton(walk.skeleton.joints * size), root=walk.root * size)
    armature, body = imported(motion, tmp_path), Body(motion.skeleton)
    lowest = at_frames(range(1, len(walk) + 1), lambda: skin(armature)[:, 2].min())
    np.testing.assert_allclose(lowest, body.heights(body.points(motion)).min(1), atol=0.004 * size)
    armature.data.pose_position = "REST"
    assert skin(armature)[:, 2].min() == pytest.approx(0, abs=1e-5)


def test_the_mannequin_is_closed_outward_and_fully_weighted(character):
    mesh = character.children[0].data
    totals = [sum(group.weight for group in vertex.groups) for vertex in mesh.vertices]
    np.testing.assert_allclose(totals, 1, atol=1e-5)
    assert not mesh.validate()
    solid = bmesh.new()
    solid.from_mesh(mesh)
    assert all(edge.is_contiguous for edge in solid.edges)
    volume = solid.calc_volume(signed=True)
    bmesh.ops.recalc_face_normals(solid, faces=solid.faces)
    assert volume == pytest.approx(solid.calc_volume(signed=True)) and volume > 0.05


def test_a_real_capture_is_named_after_its_folder(shared, tmp_path):
    path = shared / "files/gvhmr/somersault/hmr4d_results.pt"
    bpy.ops.surefoot.import_motion(filepath=str(path))
    assert bpy.context.view_layer.objects.active.name == "somersault"
    assert_same_motion(exported(tmp_path), read_capture(path).motion)


@pytest.mark.parametrize("fault", ["missing", "truncated", "two_frames"])
def test_a_bad_file_changes_nothing(fault, walk, tmp_path):
    path, before = tmp_path / "bad.npz", inventory()
    if fault != "missing":
        save(walk[:2], path)
    if fault == "truncated":
        path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(RuntimeError, match="2 frames" if fault == "two_frames" else "bad.npz") as refusal:
        bpy.ops.surefoot.import_motion(filepath=str(path))
    assert len(str(refusal.value).strip().splitlines()) == 1
    assert inventory() == before


def test_a_refused_export_writes_nothing(character, tmp_path):
    with pytest.raises(RuntimeError, match=r"\.npz"):
        bpy.ops.surefoot.export_motion(filepath=str(tmp_path / "out.abc"))
    character.animation_data_clear()
    with pytest.raises(RuntimeError, match="no animation"):
        bpy.ops.surefoot.export_motion(filepath=str(tmp_path / "out.npz"))
    assert not list(tmp_path.iterdir())
