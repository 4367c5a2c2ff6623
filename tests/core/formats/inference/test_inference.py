"""Inferring the unit, frame rate and travel where a file omits them or is wrong. A correct file must not change."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats import clip, load, read_capture, save
from surefoot.core.formats.captures import Ambiguity, RawCapture
from surefoot.core.formats.inference.frame_rate import FrameRateSettings
from surefoot.core.formats.inference.interpretation import InferenceSettings, interpret
from surefoot.core.formats.inference.up_axis import TO_Z_UP, UpAxisSettings
from surefoot.core.motion.metrics import measure
from surefoot.core.motion.rotations import rotvec_to_matrix, yaw_matrix
from surefoot.core.scene.body import Body
from tests.clips import assert_same_motion, filmed, flat_arrays, held_pose, keypoint_error, write_npz
from tools.sample_clip import add_capture_faults, make_sample_clip


def read(folder, arrays, **overrides):
    return read_capture(write_npz(folder / "a.npz", **arrays), **overrides)


@pytest.mark.parametrize(("unit", "scale"), [("cm", 100), ("mm", 1000)])
@pytest.mark.parametrize("frames", [slice(None), slice(5), slice(20, 50)], ids=["all", "standing", "walk"])
def test_a_path_in_another_unit(captured, tmp_path, unit, scale, frames):
    motion = captured[frames] if frames != slice(5) else held_pose()
    arrays = flat_arrays(motion)
    capture = read(tmp_path, arrays | {"transl": arrays["transl"] * scale}, fps=30)
    assert_same_motion(capture.motion, motion)
    assert capture.notes == [
        f"No unit is stored. The motion shows that it is {unit}. If that is wrong, set Unit to m (--unit m)."
    ]


def test_a_whole_clip_in_centimetres_keeps_its_camera(captured, tmp_path):
    arrays = clip.to_arrays(filmed(captured))
    scales = {
        "trans": 100,
        "rest_joints": 100,
        "world_to_camera": np.where(np.eye(4)[3] * [[1], [1], [1], [0]], 100, 1),
    }
    motion = read(tmp_path, arrays | {key: arrays[key] * scale for key, scale in scales.items()}).motion
    assert_same_motion(motion, captured)
    assert keypoint_error(motion) < 1e-6


def test_a_skater_is_not_taken_for_centimetres_and_the_users_unit_holds(tmp_path):
    gliding = held_pose().shifted(np.outer(np.arange(30) / 30, [12, 0, 0]))
    arrays = flat_arrays(gliding)
    assert_same_motion(read(tmp_path, arrays).motion, gliding)
    assert_same_motion(read(tmp_path, arrays | {"transl": arrays["transl"] / 0.0254}, unit="in").motion, gliding)
    with pytest.raises(SurefootError, match="m, cm, mm, in"):
        read(tmp_path, arrays, unit="ft")


@pytest.mark.parametrize("fps", [50, 60, 120])
@pytest.mark.parametrize("label", [{}, {"fps": 30}], ids=["unlabelled", "labelled 30"])
def test_a_jump_gives_the_true_rate_and_frames_keep_their_numbers(tmp_path, fps, label):
    motion = make_sample_clip(5, fps)
    capture = read(tmp_path, flat_arrays(motion) | label)
    assert capture.motion.fps == fps
    assert_same_motion(capture.motion, motion)
    assert f"so {fps} fps is used" in capture.notes[0]
    assert read(tmp_path, flat_arrays(motion) | label, fps=30).motion.fps == 30


@pytest.mark.parametrize("factor", [2.35, 2.5, 3, 3.5, 8])
def test_slow_motion_at_no_cameras_rate_is_left_to_the_restore(tmp_path, factor):
    assert read(tmp_path, clip.to_arrays(replace(make_sample_clip(5, 30 * factor), fps=30.0))).notes == []


def test_nan_and_blank_frames_are_filled_with_a_note(performed, tmp_path):
    arrays = clip.to_arrays(performed)
    arrays["poses"][40:43], arrays["trans"][50, 1] = np.nan, np.inf
    arrays["poses"][70], arrays["trans"][70] = 0, 0
    capture = read(tmp_path, arrays)
    assert "lacks 5 of its frames (40-42, 50, 70," in capture.notes[0]
    assert abs(capture.motion.in_world()[0] - performed.in_world()[0]).max() < 0.08


def test_a_child_in_inches_is_no_giant(performed, tmp_path):
    child = replace(performed, root=performed.root * 0.68, skeleton=performed.skeleton.scaled(0.68))
    save(replace(child, root=child.root / 2.54, skeleton=child.skeleton.scaled(1 / 2.54)), tmp_path / "a.bvh")
    assert read_capture(tmp_path / "a.bvh").motion.skeleton.size == pytest.approx(0.68, abs=0.01)


def test_a_sitter_in_camera_space_stays_seated():
    bend = rotvec_to_matrix(np.radians([90, 0, 0]))
    seated = held_pose(left_hip=bend.T, right_hip=bend.T, left_knee=bend, right_knee=bend)
    stored = (
        seated.turned(yaw_matrix(1.0)).shifted(np.array([0, 4, -1])).turned(rotvec_to_matrix(np.radians([8, 0, 0])))
    )
    level = interpret([RawCapture(stored, "Z", Ambiguity.TILT | Ambiguity.FLOOR, has_stored_rate=True)])[0].motion
    np.testing.assert_allclose(level.in_world()[0][..., 2], seated.in_world()[0][..., 2], atol=0.06)


@pytest.mark.parametrize("height_kept", [1, 0.5, 0.25, 0])
@pytest.mark.parametrize("fps", [24, 30, 60])
def test_a_jump_of_the_wrong_height_does_not_change_the_rate(tmp_path, fps, height_kept):
    motion = make_sample_clip(5, fps)
    body = Body(motion.skeleton)
    clearance = body.heights(body.points(motion)).min(1)
    for each in (motion.shifted(np.outer(clearance, [0, 0, height_kept - 1])), add_capture_faults(motion)):
        assert read(tmp_path, clip.to_arrays(each)).notes == []


def test_a_walk_with_no_translation_travels(performed, tmp_path):
    walk = performed[:85]
    capture = read(tmp_path, flat_arrays(walk) | {"transl": np.zeros((85, 3)), "fps": 30})
    assert capture.notes == ["It stores no path, so one was recovered from the steps."]
    errors = np.linalg.norm(
        capture.motion.root - capture.motion.root[0] * [1, 1, 0] - walk.root + walk.root[0] * [1, 1, 0], axis=1
    )
    assert errors.max() < 0.12 * np.linalg.norm(walk.root[-1] - walk.root[0])
    assert measure(capture.motion).skate_mm < 8


def test_a_cycle_that_was_animated_in_place_stays_there(performed, tmp_path):
    cycle = replace(performed[20:80], root=performed.root[20:80] * [0, 0, 1])
    assert_same_motion(read(tmp_path, flat_arrays(cycle)).motion, cycle)


def test_nothing_is_inferred_in_a_saved_clip_until_something_else_edits_it(tmp_path):
    slow_motion = replace(make_sample_clip(5, 60), fps=30.0)
    save(slow_motion, tmp_path / "saved.npz")
    assert load(tmp_path / "saved.npz").fps == 30
    with np.load(tmp_path / "saved.npz") as arrays:
        assert read(tmp_path, {**arrays, "trans": arrays["trans"] + [1, 0, 0]}).motion.fps == 60


def test_the_thresholds_come_from_the_settings():
    stored = replace(make_sample_clip(5, 60), fps=30.0).turned(TO_Z_UP["Y"].T)
    people = [RawCapture(stored, "Z", Ambiguity.UP | Ambiguity.RATE, has_stored_rate=True)]
    assert interpret(people)[0].motion.fps == 60
    assert (
        interpret(people, settings=InferenceSettings(frame_rate=FrameRateSettings(min_slowdown=3)))[0].motion.fps == 30
    )
    trusting = InferenceSettings(up_axis=UpAxisSettings(convention_bonus=1000))
    assert_same_motion(interpret(people, settings=trusting)[0].motion, stored)


def test_no_real_case_is_changed(shared):
    folders = (
        "real",
        "clean",
        "degraded",
        "flawed",
        "props",
        "unusual",
        "animated",
    )  # `reported` misleads
    paths = [path for folder in folders for path in sorted((shared / "cases" / folder).rglob("*.npz"))]
    assert paths
    assert [(path, notes) for path in paths if (notes := read_capture(path).notes)] == []
