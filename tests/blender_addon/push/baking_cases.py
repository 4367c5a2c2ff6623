"""What is baked is what was previewed, once, for everything that takes part."""

from dataclasses import replace
from importlib import import_module

import bpy
import numpy as np
import pytest
from baking import bake_chosen, push_down
from observing import action_names, at_frames, curves, finger, heads, keys, poses, reopened
from previewing import add_box, previewed, previewed_poses
from rigs import AS_ANIMATORS_LEAVE_THEM, AS_THEY_ARRIVE, build

import blender_addon
from blender_addon.core.formats import read_capture, save
from blender_addon.core.scene.description import Character, Push, Scene
from blender_addon.io.exporting import read_played_motion
from blender_addon.preferences import get_preferences
from blender_addon.push.viewport.trajectories import compute_arc

# The add-on loads it late, and under another name there would be two of each of its classes.
react = import_module(f"{blender_addon.__name__}.core.drop.simulation").react


FRAMES = range(1, 76)
SOME = range(1, 76, 6)
ops = bpy.ops.surefoot


def baked_heads(armature, frames=SOME):
    ops.bake(extend=False)
    return heads(armature, frames)


def test_a_baked_push_is_the_cores_response_and_needs_no_engine(walker, scene):
    get_preferences(bpy.context).engine_python = ""
    clip, original = read_played_motion(walker, scene), curves(walker)
    keyed, before = keys(original), heads(walker, FRAMES)
    ops.add_push(frame=21, joint="left_shoulder", force=(200, -150, 0), seconds=0.3)
    ops.bake(seed=4)
    expected = react(Scene([Character(clip)], [Push(20, "left_shoulder", (200, -150, 0), 0.3)], seed=4)).motions[0]
    after = heads(walker, FRAMES)
    np.testing.assert_allclose(after[:21], before[:21], atol=1e-4)
    np.testing.assert_allclose(after[:35], expected.in_world()[0][:35], atol=2e-3)
    assert np.abs(after - before).max() > 0.1
    assert keys(original) == keyed and action_names() == ["stroll", "stroll Pushed"] and scene.surefoot.seed == 4


def test_it_falls_onto_the_supports_that_came_in_its_file_wherever_it_is_moved(walker, scene, tmp_path):
    deck = replace(read_played_motion(walker, scene), supports=np.array([[0, 0, -0.5, 12, 12, 1, 0]]))
    save(deck.shifted(np.array([0, 0, 1])), tmp_path / "on a deck.npz")
    ops.import_motion(filepath=str(tmp_path / "on a deck.npz"))
    raised = bpy.context.object
    raised.location.x, raised.surefoot.gets_up = 30, False
    ops.add_push(frame=10, force=(1500, 0, 0))
    assert 1 < baked_heads(raised, [75])[0, 0, 2] < 1.3


def test_baking_again_applies_no_push_twice_even_after_a_reload(walker, tmp_path):
    ops.add_push(frame=20)
    first = baked_heads(walker)
    np.testing.assert_allclose(baked_heads(reopened(tmp_path / "shot.blend")), first, atol=1e-6)
    assert action_names() == ["stroll", "stroll Pushed"]


def test_a_bake_that_became_the_clip_takes_only_new_pushes(walker):
    ops.add_push(frame=10)
    first = baked_heads(walker)
    push_down(walker, 1)
    np.testing.assert_allclose(baked_heads(walker), first, atol=1e-5)
    ops.duplicate_hit()
    bpy.context.scene.surefoot.hits[1].frame = 50
    moved = np.abs(baked_heads(walker) - first).max((1, 2))
    assert moved[np.array(SOME) <= 50].max() < 1e-4 < 0.05 < moved.max()


def test_a_bake_with_the_push_deleted_goes_back_to_the_clip(walker):
    before = heads(walker, SOME)
    ops.add_push(frame=20)
    ops.bake(extend=False)
    ops.delete_hit()
    np.testing.assert_allclose(baked_heads(walker), before, atol=1e-6)
    assert action_names() == ["stroll"]


def test_pushes_build_on_a_restoration_and_the_switch_shows_all_three(walker):
    original = heads(walker, SOME)
    bake_chosen(walker, lambda motion: motion.shifted([1, 0, 0]))
    ops.add_push(frame=20)
    pushed = baked_heads(walker)
    np.testing.assert_allclose(pushed[0], original[0] + [1, 0, 0], atol=1e-4)
    assert action_names() == ["stroll", "stroll Restored", "stroll Restored Pushed"]
    for shown, expected in (({}, original), ({"pushed": True}, pushed), ({"restored": True}, original + np.eye(3)[0])):
        ops.show(**shown)
        np.testing.assert_allclose(heads(walker, SOME), expected, atol=1e-4)
    ops.show(pushed=True)
    np.testing.assert_allclose(bake_chosen(walker, lambda motion: motion).root[::6], original[:, 0], atol=1e-4)
    assert action_names() == ["stroll", "stroll Restored"]


def test_a_response_that_outlasts_the_clip_extends_the_action_and_the_scene(walker, scene):
    ops.add_push(frame=70)
    ops.bake()
    last = walker.animation_data.action.frame_range[1]
    assert last > 90 and scene.frame_end == last
    assert np.ptp(heads(walker, [75, 90]), axis=0).max() > 0.05
    ops.bake(extend=False)
    assert walker.animation_data.action.frame_range[1] == 75


def test_another_take_is_another_response(walker):
    ops.add_push(frame=20, newtons=400)
    first = baked_heads(walker)
    ops.another_take()
    assert np.abs(baked_heads(walker) - first).max() > 0.005


@pytest.mark.parametrize("name", ["meshcapade", "smplx_fbx_for_unreal", "every_rotation_mode", "late_start"])
def test_any_rig_bakes_what_it_previews(name, stroll_path):
    style = (AS_THEY_ARRIVE | AS_ANIMATORS_LEAVE_THEM)[name]
    armature = build(style, read_capture(stroll_path).motion[30:50])
    frames = range(style.first_frame, style.first_frame + 30, 3)  # past the clip's end
    before, fingers = poses(armature, frames), finger(armature, frames)
    ops.add_push(frame=style.first_frame + 3, force=(400, 0, 0))
    seen = previewed_poses(armature, frames)
    ops.bake()
    np.testing.assert_allclose(poses(armature, frames) * style.metres, seen * style.metres, atol=2e-4)
    np.testing.assert_allclose(finger(armature, frames), fingers, atol=1e-6)
    assert 0.05 < (seen - before)[5, 1:, 0, 3].mean() * style.metres < 1


@pytest.mark.parametrize("fps", [24, 60])
def test_any_scene_rate_bakes_what_it_previews(scene, stroll_path, fps):
    scene.render.fps = fps
    ops.import_motion(filepath=stroll_path, fit_scene=False)
    armature = bpy.context.view_layer.objects.active
    before = poses(armature, SOME)
    ops.add_push(frame=22)
    seen = previewed_poses(armature, SOME)
    ops.bake()
    np.testing.assert_allclose(poses(armature, SOME), seen, atol=1e-4)
    assert np.abs(seen - before)[:4].max() < 1e-4 < 0.05 < np.abs(seen - before).max()


def test_keyed_correctives_follow_a_push(walker, scene):
    block = [walker.children[0].shape_key_add(name=name) for name in ("Basis", "Pose035")][1]
    block.slider_min, block.value = -2, 0
    block.keyframe_insert("value", frame=1)
    ops.add_push(frame=20)
    ops.bake(extend=False)
    expected = read_played_motion(walker, scene).rotations[::6, 4, 2, 2] - 1
    np.testing.assert_allclose(at_frames(SOME, lambda: block.value), expected, atol=1e-4)
    ops.show()
    np.testing.assert_allclose(at_frames(SOME, lambda: block.value), 0)


def test_a_mirrored_character_is_pushed_the_way_the_arrow_points(walker):
    walker.scale.x = -1
    before = heads(walker, [32])
    ops.add_push(frame=20, force=(400, 0, 0))
    assert (baked_heads(walker, [32]) - before)[..., 0].mean() > 0.05


def test_a_projectile_hits_rebounds_and_is_baked_along_its_drawn_arc(walker, scene):
    before = heads(walker, SOME)
    ops.add_projectile(frame=10, mass=6)
    hit = scene.surefoot.hits[0]
    arc, _ = compute_arc(hit, scene, previewed().scene_sim)
    assert np.abs(baked_heads(walker) - before).max() > 0.03
    path = at_frames(range(10, 76), lambda: hit.ball.location)
    np.testing.assert_allclose(path, arc[: len(path)], atol=1e-5)
    way = np.diff(path[:, :2], axis=0) @ hit.velocity[:2]
    assert way[20] < 0.5 * way[0]
    ops.bake(extend=False)
    assert action_names() == ["Projectile 1 Pushed", "stroll", "stroll Pushed"] and len(scene.objects) == 3


def test_two_characters_with_different_starts_collide_and_both_are_baked(walker, stroll_path, scene):
    meeting = heads(walker, [60])[0, 0]
    scene.frame_start = 6
    ops.import_motion(filepath=stroll_path)
    other = bpy.context.view_layer.objects.active
    other.rotation_euler.z = np.pi
    other.location[:2] = (meeting - heads(other, [60])[0, 0])[:2] + np.array([0.1, 0])
    before = [heads(each, SOME) for each in (walker, other)]
    walker.surefoot.reacts = other.surefoot.reacts = True
    seen = previewed_poses(other, SOME)
    ops.bake(extend=False)
    np.testing.assert_allclose(poses(other, SOME), seen, atol=2e-4)
    for each, start, was in zip((walker, other), (1, 6), before, strict=True):
        moved = np.abs(heads(each, SOME) - was).max((1, 2))
        assert moved[:3].max() < 1e-4 < 0.05 < moved.max() and each.animation_data.action.frame_range[0] == start


def test_a_marked_mesh_is_an_obstacle_until_it_is_deleted(walker):
    before = heads(walker, SOME)
    box = add_box((*heads(walker, [55])[0, 0, :2], 0.15), (2, 0.2, 0.3))
    walker.surefoot.reacts = True
    assert np.abs(baked_heads(walker) - before).max() > 0.1
    bpy.data.objects.remove(box)
    np.testing.assert_allclose(baked_heads(walker), before, atol=1e-6)


def test_an_animated_platform_lifts_the_character(walker):
    before = heads(walker, [60])
    platform, lift = add_box((0, 0, -0.1), (20, 20, 0.2)), bpy.data.objects.new("Lift", None)
    platform.parent = lift
    for frame, height in ((10, 0), (60, 0.4)):
        lift.location.z = height
        lift.keyframe_insert("location", frame=frame)
    bpy.context.scene.collection.objects.link(lift)
    walker.surefoot.reacts = True
    assert (baked_heads(walker, [60]) - before)[0, 0, 2] > 0.25


def test_a_colliders_shape_is_where_blender_shows_it(walker):
    box = add_box((5, 1, 2), (-1, 2, 0.5))
    box.modifiers.new("Array", "ARRAY")
    for frame, turn in ((1, (0.2, 0, 0)), (40, (0.5, 1, 2))):
        box.rotation_euler = turn
        box.keyframe_insert("rotation_euler", frame=frame)
    walker.surefoot.reacts = True
    (collider,) = previewed().scene_sim.scene.colliders
    bpy.context.scene.frame_set(30)
    shown = [
        box.matrix_world @ vertex.co for vertex in box.evaluated_get(bpy.context.view_layer.depsgraph).data.vertices
    ]
    placed = collider.vertices @ collider.transforms[29, :3, :3].T + collider.transforms[29, :3, 3]
    np.testing.assert_allclose(placed, shown, atol=1e-5)
    assert np.linalg.det(collider.vertices[collider.triangles]).sum() / 6 == pytest.approx(2, abs=1e-4)


def test_every_setting_reaches_the_simulation(walker, scene):
    settings, target = walker.surefoot, bpy.data.objects.new("Target", None)
    scene.collection.objects.link(target)
    target.location = 2, -3, 1
    settings.reacts, settings.mass, settings.strength, settings.recovery_seconds = True, 90, 0.5, 2
    settings.afterwards, settings.gets_up, settings.target, settings.stiffness.left_knee = "FREE", False, target, 0.75
    scene.surefoot.floor_height = -0.25
    scene_sim = previewed().scene_sim.scene
    character = scene_sim.characters[0]
    assert character == Character(character.motion, 90, 0.5, 2, True, False, {"left_knee": 0.75}, (2, -3))
    assert scene_sim.floor_height == -0.25
    scene.collection.objects.unlink(target)
    assert previewed().scene_sim.scene.characters[0] == replace(character, target=None)


def test_a_cycle_is_pushed_in_any_lap_and_goes_on_afterwards(walker, scene):
    for curve in curves(walker):
        curve.modifiers.new("CYCLES").mode_after = "REPEAT_OFFSET"
    scene.frame_end, frames = 170, [40, 85, 120, 170]
    before = heads(walker, frames)
    ops.add_push(frame=90, newtons=100)
    ops.bake()
    after = heads(walker, frames)
    np.testing.assert_allclose(after[:2], before[:2], atol=1e-4)
    assert np.abs(after[2] - before[2]).max() > 0.01 and scene.frame_end == 170
    assert np.linalg.norm(after[3, 0] - after[2, 0]) > 0.5 * np.linalg.norm(before[3, 0] - before[2, 0]) > 0.2


def test_fingers_are_exported_with_a_response_that_outlasts_the_clip(stroll_path, scene, tmp_path):
    fingers = np.random.default_rng(0).normal(size=(75, 33, 3))
    save(replace(read_capture(stroll_path).motion, extra_poses=fingers), tmp_path / "hands.npz")
    ops.import_motion(filepath=str(tmp_path / "hands.npz"))
    ops.add_push(frame=70)
    ops.bake()
    exported = read_played_motion(bpy.context.object, scene).extra_poses
    assert len(exported) > 75
    np.testing.assert_allclose(exported[:75], fingers, atol=1e-6)
    assert (exported[75:] == exported[74]).all()
