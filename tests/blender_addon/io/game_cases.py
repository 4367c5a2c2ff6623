"""Export for a game, judged by what Blender's importers make of the file."""

import addon_utils
import bpy
import numpy as np
import pytest
import rigs
from baking import bake_chosen, push_down
from characters import build
from mathutils import Matrix
from observing import at_frames, curves, heads, inventory, keys

from blender_addon import compat
from blender_addon.core.formats import read_capture
from blender_addon.core.motion.rotations import rotvec_to_matrix, yaw_matrix
from blender_addon.io.game.root_motion import measure_root_motion
from tests.blender_addon.bake.key_selection_cases import swayed
from tests.blender_addon.rig.rigify_cases import generated

both_formats = pytest.mark.parametrize("suffix", ["glb", "fbx"])
MILLIMETRE = 1e-3


def export(path, **options):
    assert bpy.ops.surefoot.export_motion(filepath=str(path), **options) == {"FINISHED"}
    return path


def reimport(path):
    """Replaces all that is in the file, and returns the armature."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions, *bpy.data.meshes, *bpy.data.armatures])
    if path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path))
    else:  # Blender 3.4 fails on a glTF's own normals, with numpy 1.24
        bpy.ops.import_scene.gltf(filepath=str(path), import_shading="SMOOTH")
    (armature,) = (each for each in bpy.context.scene.objects if each.type == "ARMATURE")
    return armature


def played_frames(armature):
    first, last = armature.animation_data.action.frame_range
    return range(round(first), round(last) + 1)


def measure_skin(armature, frames):
    """(T, 2, 3) the box around the deformed meshes. An importer may split and reorder the vertices."""
    meshes = [obj for obj in armature.children_recursive if obj.type == "MESH" and obj.visible_get()]

    def look():
        points = []
        for obj in (each.evaluated_get(bpy.context.evaluated_depsgraph_get()) for each in meshes):
            own, matrix = np.empty((len(obj.data.vertices), 3), np.float32), np.array(obj.matrix_world)
            obj.data.vertices.foreach_get("co", own.ravel())
            points.append(own @ matrix[:3, :3].T + matrix[:3, 3])
        return np.concatenate(points).min(0), np.concatenate(points).max(0)

    return at_frames(frames, look)


def assert_plays_the_same(armature, path, names=None, **options):
    names = names or armature.pose.bones.keys()
    frames = played_frames(armature)
    expected, skin = heads(armature, frames, names), armature.children and measure_skin(armature, frames[::7])
    before = inventory()
    export(path, **options)
    assert inventory() == before
    again = reimport(path)
    assert np.linalg.norm(heads(again, played_frames(again), names) - expected, axis=-1).max() < MILLIMETRE
    if len(skin):
        assert np.abs(measure_skin(again, played_frames(again)[::7]) - skin).max() < MILLIMETRE
    return again


@pytest.fixture
def short(stroll_path):
    return read_capture(stroll_path).motion[30:50]


@both_formats
def test_the_file_has_the_shown_take_alone(character, tmp_path, suffix):
    bake_chosen(character, swayed)
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.view_layer.objects.active, name = character, character.name
    again = assert_plays_the_same(character, tmp_path / f"a.{suffix}")
    assert ["Restored" in action.name for action in bpy.data.actions] == [True]
    assert again.name == name and "Cube" not in bpy.data.objects


def test_a_rig_without_a_root_gets_one_that_travels_and_turns(short, tmp_path):
    turning = short.rotations.copy()
    turning[:, 0] = yaw_matrix(np.linspace(0, 4, len(short))) @ turning[:, 0]
    armature = build("mixamo", type(short)(turning, short.root, 30, short.skeleton), centimetres=True)
    again = assert_plays_the_same(armature, tmp_path / "a.fbx", root_motion="ROOT")
    (root,) = (bone for bone in again.pose.bones if not bone.parent)
    path = at_frames(played_frames(again), lambda: again.matrix_world @ root.matrix)
    assert root.name == "root" and np.abs(path[:, 2, 3]).max() < 1e-4
    assert np.linalg.norm(path[:, :2, 3] - short.root[:, :2], axis=1).max() < 0.1
    turn = path[-1, :3, :3] @ np.linalg.inv(path[0, :3, :3])
    np.testing.assert_allclose(turn, yaw_matrix(4), atol=0.2)


def test_in_place_takes_out_the_travel_and_nothing_else(walker, tmp_path):
    expected = heads(walker, played_frames(walker))
    again = reimport(export(tmp_path / "a.glb", root_motion="IN_PLACE"))
    found = heads(again, played_frames(again))
    assert np.abs(found[:, 0, :2]).max() < 0.15 < 1 < np.ptp(expected[:, 0, :2], axis=0).max()
    assert np.abs(found - expected - ((found - expected)[:, :1] * [1, 1, 0])).max() < MILLIMETRE
    assert len(again.pose.bones) == 23 and np.abs(heads(again, played_frames(again), ["root"])).max() < 1e-5


@pytest.mark.parametrize("axis", [0, 1])
def test_a_somersault_or_a_cartwheel_keeps_its_heading(axis):
    flips = yaw_matrix(1.0) @ rotvec_to_matrix(np.outer(np.linspace(0, 2 * np.pi, 40), np.eye(3)[axis]))
    _, heading = measure_root_motion(flips @ [0.1, 0, 0], flips @ [-0.1, 0, 0], flips @ [0, 0, 0.6], 30)
    assert np.abs(heading).max() < 1e-6


@both_formats
def test_several_actions_go_in_one_file_each_as_it_plays(character, tmp_path, suffix):
    frames, original = played_frames(character), character.animation_data.action
    original.name, expected = "Walk", {"Walk": heads(character, frames)}
    bake_chosen(character, swayed)
    character.animation_data.action.name, expected["Sway"] = "Sway", heads(character, frames)
    bpy.data.actions.new("Unwanted").use_fake_user = True
    again = reimport(export(tmp_path / f"a.{suffix}", actions=[{"name": "Walk"}, {"name": "Sway"}], root_motion="ROOT"))
    assert len(bpy.data.actions) == 2
    for name, wanted in expected.items():
        (action,) = (action for action in bpy.data.actions if name in action.name)
        compat.assign(again.animation_data, action, compat.list_slots(action, again)[0])
        assert np.abs(heads(again, played_frames(again)) - wanted).max() < MILLIMETRE


@pytest.mark.parametrize(
    ("style", "suffix"),
    [("meshcapade", "fbx"), ("hinges", "glb"), ("negative_frames", "glb"), ("moved_turned_scaled", "fbx")],
)
def test_any_rig_plays_the_same(short, tmp_path, style, suffix):
    style = (rigs.AS_THEY_ARRIVE | rigs.AS_ANIMATORS_LEAVE_THEM)[style]
    armature, frames = rigs.build(style, short[:6]), range(style.first_frame, style.first_frame + 6)
    for curve in curves(armature):
        if len(curve.keyframe_points) == 1:
            curve.keyframe_points[0].co.x = style.first_frame
    expected = heads(armature, frames, style.names)
    again = reimport(export(tmp_path / f"a.{suffix}", root_motion="ROOT"))
    assert np.abs(heads(again, played_frames(again), style.names) - expected).max() < MILLIMETRE


@both_formats
def test_a_scene_in_centimetres_gives_a_file_in_metres(clip_path, scene, tmp_path, suffix):
    scene.unit_settings.scale_length = 0.01
    bpy.ops.surefoot.import_motion(filepath=clip_path)
    export(tmp_path / f"a.{suffix}")
    scene.unit_settings.scale_length = 1
    again = reimport(tmp_path / f"a.{suffix}")
    expected = read_capture(clip_path).motion.in_world()[0]
    assert np.abs(heads(again, played_frames(again)) - expected).max() < MILLIMETRE


def test_rigify_gives_its_deforming_bones_in_one_tree(tmp_path):
    armature = generated()
    names = [bone.name for bone in armature.data.bones if bone.use_deform]
    again = assert_plays_the_same(armature, tmp_path / "a.glb", names, root_motion="ROOT")
    assert sorted(again.pose.bones.keys()) == sorted([*names, "root"])
    assert "DEF-spine.003" in [bone.name for bone in again.pose.bones["DEF-hand.L"].parent_recursive]
    assert again.pose.bones["DEF-thigh.R"].parent.name == "DEF-spine"


@both_formats
def test_props_modifiers_and_shape_keys_come_along(short, tmp_path, suffix):
    armature = build("mixamo", short)
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=(0.3, 0.5, 0))
    sword = bpy.context.object
    sword.parent, sword.parent_type, sword.parent_bone = armature, "BONE", armature.pose.bones[-1].name
    sword.modifiers.new("Array", "ARRAY").count = 8
    body = bpy.data.objects["Body"]
    _, swell = body.shape_key_add(), body.shape_key_add(name="Swell")
    for point in swell.data:
        point.co.z *= 1.3
    for frame, swell.value in ((1, 0), (20, 1)):
        swell.keyframe_insert("value", frame=frame)
    bpy.context.view_layer.objects.active = armature
    assert_plays_the_same(armature, tmp_path / f"a.{suffix}")
    assert {"Body", "Cube"} <= set(bpy.data.objects.keys())


def test_a_limb_that_stretches_by_its_location_survives_the_fbx_importer(short, tmp_path):
    armature = build("mixamo", short[:4], skinned=False)
    (name,) = (bone.name for bone in armature.pose.bones if bone.name.endswith("LeftHand"))
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones[name].use_connect = False
    bpy.ops.object.mode_set(mode="OBJECT")
    hand = armature.pose.bones[name]
    for frame, hand.location.y in ((1, 0), (4, 0.05)):
        hand.keyframe_insert("location", frame=frame)
    assert_plays_the_same(armature, tmp_path / "a.fbx")


def test_a_missing_texture_is_left_out_of_a_glb(character, tmp_path):
    material, image = character.children[0].material_slots[0].material, bpy.data.images.new("Skin", 1, 1)
    material.use_nodes, image.source, image.filepath = True, "FILE", str(tmp_path / "gone.png")
    tree, name = material.node_tree, material.name
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Metallic"])
    before = bpy.data.materials.keys()
    assert name.encode() in export(tmp_path / "a.glb").read_bytes()
    assert bpy.data.materials.keys() == before and texture.image == image


def test_strips_are_exported_as_they_play(walker, tmp_path):
    strip = push_down(walker, 101)
    strip.scale, frames = 0.5, range(101, 139)
    expected = heads(walker, frames)
    again = reimport(export(tmp_path / "a.glb"))
    assert np.abs(heads(again, played_frames(again)) - expected).max() < MILLIMETRE


@pytest.mark.parametrize(
    ("fault", "suffix"),
    [(None, "glb"), ("unknown action", "glb"), ("folder", "fbx"), ("exporter", "fbx"), ("add-on", "glb")],
)
def test_the_scene_is_unchanged_whether_it_works_or_fails(character, scene, tmp_path, monkeypatch, suffix, fault):
    scene.frame_set(7)
    bpy.ops.object.mode_set(mode="POSE")
    character.pose.bones["head"].rotation_quaternion = 0.8, 0.6, 0, 0  # not keyed yet
    path, module = tmp_path / f"a.{suffix}", {"glb": "io_scene_gltf2", "fbx": "io_scene_fbx"}[suffix]

    def describe():
        bpy.context.view_layer.update()
        pose = [Matrix(bone.matrix) for bone in character.pose.bones]
        context = bpy.context.mode, bpy.context.scene, bpy.context.object, bpy.context.selected_objects
        return inventory(), keys(curves(character)), pose, context

    before, options = describe(), {"actions": [{"name": "wall"}]} if fault == "unknown action" else {}
    if fault == "folder":
        path.mkdir()
    elif fault == "exporter":  # it fails on a value that it does not know
        from blender_addon.io.game.exporters import GAME_FORMATS

        monkeypatch.setitem(GAME_FORMATS[f".{suffix}"].arguments, "use_selection", "everything")
    elif fault == "add-on":
        addon_utils.disable(module)
    try:
        if fault:
            with pytest.raises(RuntimeError, match=r"Did you mean walk|Cannot write|exporter failed|turned off"):
                export(path, **options)
        else:
            export(path)
    finally:
        addon_utils.enable(module)
    assert describe() == before and path.is_file() == (not fault)


def test_options_for_a_game_are_refused_for_other_formats(walker, tmp_path):
    with pytest.raises(RuntimeError, match=r"serve \.glb and \.fbx"):
        export(tmp_path / "a.npz", root_motion="IN_PLACE")


@pytest.mark.parametrize(("name", "suffix"), [("cesium_man.glb", "fbx")])
def test_a_real_character_plays_the_same(shared, tmp_path, name, suffix):
    armature = reimport(shared / "files/characters" / name)
    bpy.context.view_layer.objects.active = armature
    assert_plays_the_same(armature, tmp_path / f"a.{suffix}")
