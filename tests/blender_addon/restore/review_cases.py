"""The review and the list of overrides, through the real engine."""

import json
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from observing import curves, heads, inventory, reopened

from blender_addon.bake.takes import load_report, make_take_id
from blender_addon.core.review import Override, ReviewSpan
from blender_addon.restore.incremental import find_partners
from blender_addon.restore.review.overrides import list_override_spans
from blender_addon.restore.run import RestoreRun

ops = bpy.ops.surefoot


@pytest.fixture(autouse=True)
def physics_alone(scene):
    scene.surefoot.repair = False


def listed(armature):
    return [(span.first, span.last, span.kind) for span in list_override_spans(armature)]


def sent(armature):
    return RestoreRun(bpy.context, [armature]).targets[0].options.overrides


def flag(armature, *review):
    result = armature.animation_data.action
    result.surefoot.report = json.dumps(replace(load_report(result), review=list(review)).to_dict())
    old, new = result.surefoot.take, make_take_id()  # a take's report is read once
    result.surefoot.take, result.surefoot.joint_takes = new, result.surefoot.joint_takes.replace(old, new)


def test_one_click_redoes_a_flagged_span_alone_and_can_be_taken_back(clip_path, scene, tmp_path):
    scene.frame_start = 101
    ops.import_motion(filepath=str(Path(clip_path).with_name("glide.npz")))
    frames = range(101, 221)
    original = heads(bpy.context.object, frames)
    ops.restore()
    glider = reopened(tmp_path / "shot.blend")
    first, review = heads(glider, frames), load_report(glider.animation_data.action).review
    index, span = next((index, span) for index, span in enumerate(review) if "glide" in span.cause)
    assert 101 + span.first in [marker.frame for marker in bpy.context.scene.timeline_markers]
    assert first[-1, 0, 0] > 2

    ops.other_reading(span=index)
    second = heads(glider, frames)
    assert listed(glider) == [(101 + span.first, 101 + span.last, "ON_FLOOR")] and second[-1, 0, 0] < 1
    assert not any("glide" in name for name in bpy.context.scene.timeline_markers.keys())  # noqa: SIM118
    np.testing.assert_allclose(second[:25], first[:25], atol=1e-6)

    glider.surefoot_overrides.spans[0].kind = "AS_IS"
    ops.restore()
    np.testing.assert_allclose(heads(glider, frames)[span.first :], original[span.first :], atol=1e-4)
    ops.remove_override()
    ops.restore()
    assert any("glide" in span.cause for span in load_report(glider.animation_data.action).review)


def test_overrides_are_edited_saved_and_follow_their_clip(walker, tmp_path):
    ops.add_override(kind="KEEP_PATH")
    ops.add_override(kind="TIME_SCALE", first=60, last=200, factor=2.3)
    with pytest.raises(RuntimeError, match="from 1 to 75"):
        ops.add_override(kind="AS_IS", first=80, last=90)
    walker.surefoot_overrides.spans[0].last = 30
    for curve in curves(walker):
        for key in curve.keyframe_points:
            key.co.x += 1000
    walker = reopened(tmp_path / "shot.blend")
    assert listed(walker) == [(1001, 1030, "KEEP_PATH"), (1060, 1075, "TIME_SCALE")]
    assert sent(walker) == (Override(0, 29, "keep_path"), Override(59, 74, "time_scale", 2.3))
    walker.surefoot_overrides.active_span = 0
    assert bpy.context.scene.frame_current == 1001
    ops.remove_override()
    assert listed(walker) == [(1060, 1075, "TIME_SCALE")]


def test_each_clip_of_a_character_keeps_its_own(walker):
    first = walker.animation_data.action
    ops.add_override(kind="KEEP_TILT")
    walker.animation_data.action = first.copy()
    assert sent(walker) == () and not ops.remove_override.poll()
    ops.add_override(kind="AS_IS", first=3, last=9)
    assert listed(walker) == [(3, 9, "AS_IS")]
    walker.animation_data.action = first
    assert listed(walker) == [(1, 75, "KEEP_TILT")]


def test_a_refused_reading_changes_nothing(character, scene):
    with pytest.raises(RuntimeError, match="no other reading"):
        ops.other_reading()
    ops.restore()
    flag(character, ReviewSpan(1, 2, "fell", ""), ReviewSpan(3, 9, "may hang", "", Override(3, 9, "on_floor")))
    before = inventory()
    for span in (0, 2):
        with pytest.raises(RuntimeError, match="no other reading"):
            ops.other_reading(span=span)
    character.surefoot_controls.loop = scene.surefoot.use_range = True
    scene.surefoot.first_frame = 2
    with pytest.raises(RuntimeError, match="cannot loop"):
        ops.other_reading(span=1)
    assert inventory() == before and listed(character) == []


def test_the_other_reading_takes_the_partners_along_whoever_is_selected(character, clip_path, scene):
    ops.import_motion(filepath=clip_path)
    partner = bpy.context.object
    partner.location.x = 3
    character.select_set(True)
    ops.restore()
    scene.collection.objects.link(duplicate := partner.copy())
    together = partner.animation_data.action.surefoot.signature
    partner.select_set(False)
    duplicate.select_set(True)
    bpy.context.view_layer.objects.active = character
    flag(character, ReviewSpan(3, 9, "may lean", "", Override(3, 9, "keep_tilt")))
    ops.other_reading()
    assert (listed(character), listed(partner)) == ([(4, 10, "KEEP_TILT")], [])
    assert list(find_partners(character, scene)) == [partner]
    assert character.animation_data.action.surefoot.signature == together, "or the engine would have redone it all"


def test_the_page_is_one_that_the_review_has(character):
    ops.restore()
    manager = bpy.context.window_manager
    flag(character, *[ReviewSpan(1, 2, "fell", "")] * 4)
    manager.surefoot_review_page = 9
    assert manager.surefoot_review_page == 2
    flag(character)
    assert manager.surefoot_review_page == 1


def test_a_retarget_takes_the_overrides_along_and_can_be_redone_in_part(character, clip_path, scene):
    ops.add_override(kind="KEEP_PATH", first=2, last=12)
    ops.restore()
    scene.surefoot.repair = True  # which a restored source does without
    ops.import_motion(filepath=clip_path)
    ops.retarget(source=character.name)
    target = bpy.context.object
    request = target.animation_data.action.surefoot.signature
    flag(target, ReviewSpan(3, 9, "may lean", "", Override(3, 9, "keep_tilt")))
    ops.other_reading()
    assert listed(target) == [(2, 12, "KEEP_PATH"), (4, 10, "KEEP_TILT")]
    assert target.animation_data.action.surefoot.signature == request
