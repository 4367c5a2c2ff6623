"""A preview follows the animator's edits and leaves nothing behind. Bad input gets one line and changes nothing."""

import sys

import bpy
import numpy as np
import pytest
from observing import curves, heads, inventory, keys, poses, reopened
from previewing import add_box, previewed, previewed_poses

from blender_addon import compat
from blender_addon.io.exporting import read_played_motion
from blender_addon.push.baking import bake_response
from blender_addon.push.preview import live
from blender_addon.push.simulation import SimulationCache
from blender_addon.push.viewport.ghost import list_ghost_poses

SOME = range(1, 76, 12)
ops = bpy.ops.surefoot


@pytest.fixture
def pushed(walker):
    """The neck has no keys, so nothing but Surefoot would put it back."""
    holder = compat.ensure_curve_holder(walker.animation_data.action, compat.get_slot(walker.animation_data))
    for curve in [curve for curve in holder.fcurves if '"neck"' in curve.data_path]:
        holder.fcurves.remove(curve)
    ops.add_push(frame=20, newtons=400)
    return walker


def stop(armature, folder):
    ops.preview()
    return armature


def save_and_reload(armature, folder):
    return reopened(folder / "shot.blend")


def recover_an_autosave(armature, folder):
    """Blender writes one without telling any handler."""
    handlers = list(bpy.app.handlers.save_pre)
    bpy.app.handlers.save_pre.clear()
    try:
        return reopened(folder / "shot.blend")
    finally:
        bpy.app.handlers.save_pre.extend(handlers)


def disable_the_addon(armature, folder):
    addon = sys.modules["blender_addon"]
    addon.unregister()
    handlers = (
        each
        for name in dir(bpy.app.handlers)
        if isinstance(some := getattr(bpy.app.handlers, name), list)
        for each in some
    )
    left = [handler for handler in handlers if handler.__module__.startswith(addon.__name__)]
    addon.register()
    assert not left
    return armature


@pytest.mark.parametrize("leave", [stop, save_and_reload, recover_an_autosave, disable_the_addon])
def test_a_preview_leaves_nothing_behind(pushed, leave, tmp_path):
    before, keyed = poses(pushed, SOME), keys(curves(pushed))
    things, properties = inventory(), set(pushed.keys())
    assert np.abs(previewed_poses(pushed, SOME) - before).max() > 0.1
    armature = leave(pushed, tmp_path)
    bpy.context.view_layer.update()
    np.testing.assert_allclose([bone.matrix for bone in armature.pose.bones], before[-1], atol=1e-6)
    assert inventory() == things and set(armature.keys()) == properties and not live.get_preview(bpy.context.scene)
    np.testing.assert_allclose(poses(armature, SOME), before, atol=1e-6)
    assert keys(curves(armature)) == keyed and bpy.context.scene.surefoot.hits[0].newtons == pytest.approx(400)


def test_a_preview_goes_on_after_a_save_and_an_export_that_hold_none_of_it(pushed, scene, tmp_path):
    clip = read_played_motion(pushed, scene)
    seen = previewed_poses(pushed, [40])
    np.testing.assert_allclose(read_played_motion(pushed, scene).rotations, clip.rotations, atol=1e-6)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), copy=True)
    previewed()
    np.testing.assert_allclose([bone.matrix for bone in pushed.pose.bones], seen[0], atol=1e-6)
    with bpy.data.libraries.load(str(tmp_path / "shot.blend"), link=True) as (_, saved):
        saved.objects = [pushed.name]
    assert not [key for key in saved.objects[0].keys() if "preview" in key]  # noqa: SIM118


def test_a_preview_follows_edits_of_the_character_its_keys_and_colliders(pushed):
    def pelvis():
        return previewed().scene_sim.get_joints(0, 9)[0]

    start = pelvis()
    pushed.location.x = 2
    np.testing.assert_allclose(pelvis() - start, [2, 0, 0], atol=1e-4)
    next(curve for curve in curves(pushed) if "location" in curve.data_path).keyframe_points[9].co.y += 0.05
    assert np.linalg.norm(pelvis() - start - [2, 0, 0]) == pytest.approx(0.05, abs=1e-3)
    box = add_box((9, 9, 0), (1, 1, 1))
    previewed()
    box.location.x = 20
    assert previewed().scene_sim.scene.colliders[0].vertices[:, 0].min() == pytest.approx(19.5)


def test_a_later_push_keeps_the_frames_before_it_and_reads_no_clip_again(pushed, scene):
    ops.add_push(frame=60)
    before = previewed().scene_sim
    scene.surefoot.hits[1].newtons = 200
    cache = live.get_preview(scene).cache
    cache.revalidate()
    assert not list(cache.update())
    assert cache.scene_sim.sources == before.sources and 50 < cache.scene_sim.simulation.frames_done <= 61


def test_the_ghost_is_the_clip_and_shows_only_once_the_character_has_left_it(pushed):
    clip = heads(pushed, [35])
    scene_sim = previewed().scene_sim
    assert not list_ghost_poses(scene_sim, 10)
    np.testing.assert_allclose(list_ghost_poses(scene_sim, 34)[0].in_world()[0], clip, atol=1e-4)


def test_a_preview_says_what_is_wrong_and_resumes_when_that_is_mended(pushed, scene):
    clip, seen = poses(pushed, [40]), previewed_poses(pushed, [40])
    scene.surefoot.hits[0].frame = 500
    assert "outside the clip" in previewed().failure
    np.testing.assert_allclose(poses(pushed, [40]), clip, atol=1e-6)
    scene.surefoot.hits[0].frame = 20
    np.testing.assert_allclose(previewed_poses(pushed, [40]), seen, atol=1e-6)
    bpy.data.objects.remove(pushed)
    scene.frame_set(41)
    assert "was deleted" in previewed().failure


def test_a_cancelled_bake_changes_nothing(pushed, scene):
    before, steps = inventory(), bake_response(SimulationCache(scene))
    while next(steps).stage != "Writing keys":
        pass
    steps.close()
    assert inventory() == before


def assert_refused(operator, words, **arguments):
    before = inventory(), len(bpy.context.scene.surefoot.hits)
    with pytest.raises(RuntimeError, match=words) as refusal:
        operator(**arguments)
    assert len(str(refusal.value).strip().splitlines()) == 1
    assert (inventory(), len(bpy.context.scene.surefoot.hits)) == before


def test_a_bad_hit_is_not_added(walker):
    nan = float("nan")
    for operator, words, arguments in (
        (ops.add_push, "outside the clip.*1 to 75", {"frame": 76}),
        (ops.add_push, "Did you mean left_knee", {"joint": "Left Knee"}),
        (ops.add_push, "force", {"force": (nan, 0, 0)}),
        (ops.add_push, "force", {"force": (1e9, 0, 0)}),
        (ops.add_push, "newtons", {"newtons": nan}),
        (ops.add_push, "seconds", {"seconds": 0}),
        (ops.add_push, "no armature named", {"character": "Nobody"}),
        (ops.add_projectile, "outside the clip", {"frame": 0}),
        (ops.add_projectile, "position", {"position": (nan, 0, 0)}),
        (ops.add_projectile, "velocity", {"velocity": (0, 1e5, 0)}),
        (ops.add_projectile, "mass", {"mass": -1}),
        (ops.bake, "No character", {}),
    ):
        assert_refused(operator, words, **arguments)


def test_a_push_of_no_force_changes_nothing(walker):
    before = inventory()
    ops.add_push(frame=20, force=(0, 0, 0))
    ops.bake()
    assert inventory() == before


def nan_force(armature):
    bpy.context.scene.surefoot.hits[0].force.x = float("nan")


def deleted_character(armature):
    bpy.ops.object.delete()


def million_faces(armature):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=1000, y_subdivisions=1000)
    bpy.context.view_layer.objects.active.surefoot.collides = True


def no_faces(armature):
    add_box((0, 0, 0), (1, 1, 1)).data.clear_geometry()


def growing_collider(armature):
    box = add_box((9, 9, 0), (1, 1, 1))
    for frame in (1, 20):
        box.scale.x = frame
        box.keyframe_insert("scale", frame=frame)


def one_mirrored_character(armature):
    other = armature.copy()
    other.scale.x = -1
    bpy.context.scene.collection.objects.link(other)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (nan_force, "Push 1: force"),
        (deleted_character, "character of Push 1 was deleted"),
        (million_faces, "Grid: 2,000,000 triangles"),
        (no_faces, "Box has no faces"),
        (growing_collider, "Box changes its scale"),
        (one_mirrored_character, "only one is mirrored"),
    ],
)
def test_a_bad_scene_is_not_baked(pushed, spoil, words):
    spoil(pushed)
    assert_refused(ops.bake, words)
