"""Finding, marking and repairing flawed spans."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from baking import push_down
from observing import action_names, curves, heads, inventory, keys, reopened

from blender_addon.bake.takes import load_report
from blender_addon.core.formats import read_capture, save
from blender_addon.core.motion.rotations import rotvec_to_matrix
from blender_addon.restore.flaws.spans import has_flaw_list

FRAMES = range(1, 76)


@pytest.fixture
def turned(stroll_path, tmp_path):
    """The stroll, with the body turned round in the scene's frames 31 to 38."""
    motion = read_capture(stroll_path).motion
    rotations = motion.rotations.copy()
    rotations[30:38, 0] = rotvec_to_matrix(np.array([0, 0, np.pi])) @ rotations[30:38, 0]
    save(replace(motion, rotations=rotations), tmp_path / "turned.npz")
    bpy.ops.surefoot.import_motion(filepath=str(tmp_path / "turned.npz"))
    return bpy.context.view_layer.objects.active


def listed(armature):
    return [(span.first, span.last) for span in armature.surefoot_repair.spans] if has_flaw_list(armature) else []


def repaired(armature):
    return [(flaw.first, flaw.last) for flaw in load_report(armature.animation_data.action).flaws]


def test_finding_lists_the_flaw_keeps_marked_spans_and_changes_no_key(turned):
    before = keys(curves(turned))
    bpy.ops.surefoot.add_flaw(first=60, last=63)
    bpy.ops.surefoot.find_flaws()
    (first, last), marked = listed(turned)
    assert 26 <= first <= 31 and 38 <= last <= 43 and marked == (60, 63)
    assert keys(curves(turned)) == before and action_names() == ["turned"]


def test_a_repair_mends_the_flaw_and_another_take_differs_there(turned, stroll_path):
    truth = read_capture(stroll_path).motion.in_world()[0]
    before = np.linalg.norm(heads(turned, FRAMES) - truth, axis=-1)[30:38].mean()
    bpy.ops.surefoot.repair()
    first = heads(turned, FRAMES)
    assert np.linalg.norm(first - truth, axis=-1)[30:38].mean() < before / 3
    assert load_report(turned.animation_data.action).physics is None and len(listed(turned)) == 1

    bpy.ops.surefoot.repair_again()
    change = np.linalg.norm(heads(turned, FRAMES) - first, axis=-1).max(1)
    assert turned.surefoot_repair.spans[0].take == 1 and action_names() == ["turned", "turned Restored"]
    assert change[30:38].max() > 1e-3 > change[:10].max()


def test_only_the_edited_list_is_repaired(turned):
    bpy.ops.surefoot.find_flaws()
    bpy.ops.surefoot.remove_flaw()
    bpy.ops.surefoot.repair()
    assert repaired(turned) == []
    bpy.ops.surefoot.add_flaw(first=10, last=12)
    turned.surefoot_repair.spans[0].last = 15
    bpy.ops.surefoot.repair()
    assert repaired(turned) == [(9, 14)] and listed(turned) == [(10, 15)]


def test_spans_are_saved_and_follow_their_clip_but_not_another(walker, tmp_path):
    bpy.ops.surefoot.add_flaw(first=10, last=12)
    walker = reopened(tmp_path / "shot.blend")
    strip = push_down(walker, 101)
    assert listed(walker) == [(110, 112)]
    strip.action = strip.action.copy()
    assert listed(walker) == []


def test_a_span_stays_inside_the_clip(walker, scene):
    scene.frame_current = 73
    bpy.ops.surefoot.add_flaw()
    assert listed(walker) == [(73, 75)]
    span = walker.surefoot_repair.spans[0]
    span.last = -20
    assert listed(walker) == [(1, 1)]
    scene.frame_current = 200
    before = inventory()
    with pytest.raises(RuntimeError, match="from 1 to 75"):
        bpy.ops.surefoot.add_flaw()
    assert inventory() == before and listed(walker) == [(1, 1)]


def test_a_library_override_keeps_its_spans(walker, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {walker})
    bpy.data.batch_remove([walker, *walker.children])
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["stroll"]
    override = linked.objects[0].override_create()
    bpy.context.scene.collection.objects.link(override)
    bpy.context.view_layer.objects.active = override
    for first in (30, 10, 50):
        bpy.ops.surefoot.add_flaw(first=first, last=first + 2)
    bpy.ops.surefoot.remove_flaw()
    override = reopened(tmp_path / "shot.blend")
    assert listed(override) == [(10, 12), (30, 32)]
    override.surefoot_repair.spans[1].last = 34
    bpy.ops.surefoot.add_flaw(first=20, last=21)
    assert listed(reopened(tmp_path / "shot.blend")) == [(10, 12), (20, 21), (30, 34)]
