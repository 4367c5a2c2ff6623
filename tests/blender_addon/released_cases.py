"""A .blend that release 0.1.0 saved opens whole, and the user can go on working in it.

Each shot has a restore with edited contacts, a marked flaw, controls, a collider, a push, a projectile and their bake.
Beside it are `shot.json`, with its settings, and `played.npz`, which 0.1.0 exported from it.
"""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from observing import action_names, assert_same_motion, heads

from blender_addon.bake.records import PUSHED, RESTORED
from blender_addon.bake.results import get_current_result, get_shown_result
from blender_addon.bake.takes import load_report
from blender_addon.core.formats import read_capture
from blender_addon.io.exporting import read_played_motion
from blender_addon.restore.contacts.edits import read_contact_edits
from blender_addon.restore.flaws.spans import has_flaw_list
from blender_addon.restore.physics import get_shown_physics

OWN_SHOT = Path(__file__).parents[1] / "released" / "0.1.0" / "blender"

ops = bpy.ops.surefoot


def open_shot(folder):
    bpy.ops.wm.open_mainfile(filepath=str(folder / "shot.blend"))
    return bpy.context.view_layer.objects.active


@pytest.fixture
def shared_shot(shared):
    return shared / "released" / "0.1.0"


@pytest.fixture(params=["own", "shared"])
def shot(request):
    return OWN_SHOT if request.param == "own" else request.getfixturevalue("shared_shot")


def test_every_stored_setting_is_read():
    """The JSON has each property that 0.1.0 stored, by its path from `bpy.data`, except the long texts."""
    open_shot(OWN_SHOT)
    stored = json.loads((OWN_SHOT / "shot.json").read_text())
    assert len(stored) > 100
    for path, expected in stored.items():
        value = eval(f"bpy.data.{path}")
        assert (list(value) if isinstance(expected, list) else value) == pytest.approx(expected), path


def test_the_shared_shot_has_its_settings(shared_shot):
    hero, expected = open_shot(shared_shot), json.loads((shared_shot / "shot.json").read_text())
    hits = bpy.context.scene.surefoot.hits
    assert expected == {
        "hits": hits.keys(),
        "newtons": pytest.approx(hits[0].newtons),
        "body": pytest.approx(
            [hero.surefoot.mass, hero.surefoot.stiffness.left_knee, hero.surefoot_controls.closeness]
        ),
        "collides": bpy.data.objects["Wall"].surefoot.collides,
    }


def test_it_plays_what_it_played(shot):
    hero = open_shot(shot)
    assert get_shown_result(hero).surefoot.kind == PUSHED
    assert_same_motion(read_played_motion(hero, bpy.context.scene), read_capture(shot / "played.npz").motion)


def test_its_results_report_contacts_and_flaw_are_shown(shot):
    hero = open_shot(shot)
    ops.show(restored=True)
    report, (span,) = load_report(get_shown_result(hero)), hero.surefoot_repair.spans
    assert report.after.skate_mm < report.before.skate_mm
    assert len(get_shown_physics(hero).centres) == len(report.physics.residual_force_bw)
    assert any(contact.part == "left_foot" and contact.sliding for contact in read_contact_edits(hero).contacts)
    assert has_flaw_list(hero) and [(flaw.first, flaw.last) for flaw in report.flaws] == [
        (span.first_row, span.last_row)
    ]
    ops.show(restored=False)
    assert get_shown_result(hero) is None and hero.animation_data.action == hero.surefoot_repair.action


def test_it_is_restored_and_baked_again(shot):
    hero = open_shot(shot)
    scene, names = bpy.context.scene, action_names()
    # The project's own shot has these ticked so that they are stored, but they exclude each other.
    scene.surefoot.use_range = hero.surefoot_controls.loop = hero.surefoot_controls.in_place = False
    scene.surefoot.quality, scene.surefoot.repair = "FAST", True
    edits, old_report = read_contact_edits(hero), load_report(get_current_result(hero, RESTORED))
    old_takes = {action.surefoot.take for action in bpy.data.actions} - {""}

    ops.restore()
    report = load_report(get_shown_result(hero))
    assert report.flaws == old_report.flaws and report.physics.simulated_share > 0
    assert read_contact_edits(hero) == edits
    frames = edits.frames
    restored = heads(hero, frames)

    ops.bake(extend=False)
    push, projectile = scene.surefoot.hits
    assert set(get_shown_result(hero).surefoot.hits.split()) == {push.id, projectile.id}
    assert np.abs(heads(hero, frames) - restored).max() > 0.02
    assert action_names() == names, "the new results replace the old ones"
    assert not old_takes & {action.surefoot.take for action in bpy.data.actions}
