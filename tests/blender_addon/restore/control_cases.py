"""The animator's controls, through the real engine."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest
from observing import action_names, at_frames, curves, heads, inventory, keys, reopened

from blender_addon.bake.takes import load_report
from blender_addon.colliders import list_colliders, read_collider
from blender_addon.core.errors import SurefootError
from blender_addon.core.formats import read_capture, save
from blender_addon.core.scene.contacts import Support
from blender_addon.io.exporting import read_played_motion
from blender_addon.restore.contacts.edits import read_contact_edits
from blender_addon.restore.contacts.keys import get_contact_curves
from blender_addon.restore.run import RestoreRun
from blender_addon.rig.shared_world import SharedWorld
from blender_addon.steps import run_to_end
from tests.blender_addon.restore.refusal_cases import assert_refused, steps_up_to

FRAMES = range(1, 76)
FEET = ("left_foot", "right_foot")


@pytest.fixture(autouse=True)
def physics_alone(scene):
    scene.surefoot.repair = False


def spans(armature, part):
    contacts = load_report(armature.animation_data.action).contact_spans
    return [(each.first + 1, each.last + 1) for each in contacts if each.part == part]


def keyed_down(armature, part):
    states = at_frames(FRAMES, lambda: getattr(armature.surefoot_contacts, part))
    return [frame for frame, state in zip(FRAMES, states, strict=True) if state != "FREE"]


def lift_early(armature, frames=5):
    """Drags the key at which the left foot first leaves the floor, and returns its last frame there."""
    points = get_contact_curves(armature.animation_data.action)["left_foot"].keyframe_points
    lift = next(key for key in points[1:] if key.co.y == 0)
    lift.co.x -= frames
    return int(lift.co.x) - 1


def add_box(name, top):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, top - 0.5))
    box = bpy.context.object
    box.name, box.scale, box.surefoot.collides = name, (20, 20, 1), True
    return box


def test_contact_keys_play_the_report_and_an_edit_is_kept_until_automatic(walker, tmp_path):
    source = keys(curves(walker))
    bpy.ops.surefoot.restore()
    found, first = spans(walker, "left_foot"), heads(walker, FRAMES)
    assert found and keyed_down(walker, "left_foot") == [f for a, b in found for f in range(a, b + 1)]
    assert not bpy.ops.surefoot.automatic_contacts.poll()

    last = lift_early(walker)
    walker = reopened(tmp_path / "shot.blend")
    bpy.ops.surefoot.restore()
    change = np.linalg.norm(heads(walker, FRAMES) - first, axis=-1).max(1)
    assert spans(walker, "left_foot")[0][1] == last and change.max() > 1e-3
    assert change[-3:].max() < 1e-5, "far from the edit nothing is redone"
    bpy.ops.surefoot.repair()
    bpy.ops.surefoot.restore()
    assert spans(walker, "left_foot")[0][1] == last

    bpy.ops.surefoot.automatic_contacts()
    bpy.ops.surefoot.restore()
    assert spans(walker, "left_foot") == found and np.abs(heads(walker, FRAMES) - first).max() < 1e-4
    assert action_names() == ["stroll", "stroll Restored"]
    bpy.ops.surefoot.show(restored=False)
    walker.surefoot_contacts.left_foot = "SLIDING"
    assert keys(curves(walker)) == source


def test_edits_follow_a_slid_clip_and_an_edit_during_a_restore_is_not_lost(character, scene):
    bpy.ops.surefoot.restore()
    scene.frame_current = 9
    character.surefoot_contacts.left_hand = "SLIDING"
    for curve in curves(character):
        for key in curve.keyframe_points:
            key.co.x += 30
    (hand,) = (each for each in read_contact_edits(character).contacts if each.part == "left_hand")
    assert (hand.first, hand.last, hand.sliding) == (8, 15, True)
    bpy.ops.surefoot.automatic_contacts()
    assert read_contact_edits(character) is None

    steps = steps_up_to("Starting the engine")
    scene.frame_current = 39
    character.surefoot_contacts.head = "PLANTED"
    with pytest.raises(SurefootError, match="while Surefoot was working"):
        run_to_end(steps)
    assert read_contact_edits(character)


def test_only_the_frame_range_changes_and_its_contacts_cover_no_other_frames(walker, scene):
    walker.location.z = 0.03
    before, settings = heads(walker, FRAMES), scene.surefoot
    settings.use_range = True
    assert (settings.first_frame, settings.last_frame) == (1, 75)
    settings.first_frame, settings.last_frame = 200, 300
    assert_refused("from 1 to 75")
    settings.first_frame, settings.last_frame = 20, 60
    bpy.ops.surefoot.restore()
    change = np.linalg.norm(heads(walker, FRAMES) - before, axis=-1).max(1)
    assert change[:19].max() < 1e-5 > change[60:].max() and change[40] > 0.02
    scene.frame_current = 40
    walker.surefoot_contacts.left_hand, settings.use_range = "PLANTED", False
    assert_refused("only frames 20 to 60")


def test_a_marked_mesh_is_stood_on(character):
    add_box('Bühne "1" 舞台', 0.4)
    character.location.z, bpy.context.view_layer.objects.active = 0.45, character
    bpy.ops.surefoot.restore()
    assert 0.4 < heads(character, range(1, 17), FEET)[..., 2].min() < 0.44


def test_saved_controls_reach_the_engine_and_a_loop_in_place_repeats(walker, scene, tmp_path):
    controls = walker.surefoot_controls
    controls.in_place = controls.loop = controls.locked.left_elbow = scene.surefoot.sparse_keys = True
    walker = reopened(tmp_path / "shot.blend")
    (subject,) = RestoreRun(bpy.context, [walker]).targets
    assert (subject.options.locked, subject.options.in_place, subject.options.loop) == (("left_elbow",), True, True)
    bpy.ops.surefoot.restore()
    played = heads(walker, range(1, 100))
    assert np.abs(played[74:] - played[:25]).max() < 0.002 and np.ptp(played[:, 0, :2], axis=0).max() < 0.3
    assert max(len(curve.keyframe_points) for curve in curves(walker)) < 50


def test_inferred_supports_become_colliders_under_the_character(character, scene, tmp_path):
    step = Support("step", (1, 2, 0.1), (0.6, 0.4, 0.2), yaw=np.pi / 2)
    bpy.ops.surefoot.restore()
    assert not bpy.ops.surefoot.add_supports.poll()
    result = character.animation_data.action
    result.surefoot.report = json.dumps(replace(load_report(result), supports=[step]).to_dict())
    result.surefoot.take = "with a step"  # a take's report is read once
    character.location.x = 10
    bpy.context.view_layer.update()
    save(read_played_motion(character, scene), path := tmp_path / "on a step.npz")
    np.testing.assert_allclose(read_capture(path).motion.supports, [[11, 2, 0.1, 0.6, 0.4, 0.2, np.pi / 2]], atol=1e-5)
    bpy.ops.surefoot.add_supports()
    (box,) = list_colliders(scene)
    corners = run_to_end(read_collider(box, scene, SharedWorld((1, 1, 1), FRAMES))).vertices
    np.testing.assert_allclose([corners.min(0), corners.max(0)], [(10.8, 1.7, 0), (11.2, 2.3, 0.2)], atol=1e-5)
    assert all(face.normal @ face.center > 0 for face in box.data.polygons)
    assert not bpy.ops.surefoot.add_supports.poll()


@pytest.fixture
def pair(walk, tmp_path):
    """The second, which is active, starts later and stands three metres off."""
    people = []
    for name, start, side in (('Zoë "A"', 1, 0), ("李 'B'", 11, 3)):
        save(walk.shifted(np.array([side, 0, 0.1])), path := tmp_path / "é ü" / f"{start}.npz")
        bpy.context.scene.frame_start = start
        bpy.ops.surefoot.import_motion(filepath=str(path))
        people.append(bpy.context.object)
        people[-1].name = name
    people[0].select_set(True)
    return people


def test_selected_characters_are_restored_together(pair):
    pair[0].pose.bones["left_knee"].name = 'Knie "ä" \\ 膝'
    pair[0].surefoot_bones.left_knee = 'Knie "ä" \\ 膝'
    bpy.context.scene.surefoot.sparse_keys = True
    bpy.ops.surefoot.restore()
    for armature, start in zip(pair, (1, 11), strict=True):
        assert armature.animation_data.action.name.endswith("Restored")
        assert 0 < heads(armature, range(start, start + 16), FEET)[..., 2].min() < 0.04
    assert 'Knie "ä" \\ 膝' in {curve.group.name for curve in curves(pair[0])}


def test_a_fault_in_one_or_a_cancel_leaves_all_as_they_were(pair):
    before = inventory()
    steps_up_to("Writing keys").close()
    assert inventory() == before
    steps = steps_up_to("Writing keys")
    pair[0].location.x += 1
    with pytest.raises(SurefootError, match='Zoë "A" was changed'):
        run_to_end(steps)
    assert inventory() == before
    pair[0].scale.z = 1.3
    assert_refused('Zoë "A": The armature object')
    pair[0].scale.z = 1
    pair[0].scale.x = -1
    assert_refused("only one is mirrored")


def test_a_library_override_keeps_its_controls_and_contacts(character, scene, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {character})
    bpy.data.batch_remove([character, *character.children])
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["walk"]
    scene.collection.objects.link(override := linked.objects[0].override_create())
    bpy.context.view_layer.objects.active = override
    override.surefoot_controls.locked.head, scene.surefoot.sparse_keys = True, True
    bpy.ops.surefoot.restore()
    override.surefoot_contacts.left_hand = "SLIDING"
    edits = read_contact_edits(override)
    override = reopened(tmp_path / "shot.blend")
    assert edits and read_contact_edits(override) == edits and override.surefoot_controls.locked.head
