"""Scenes of several people, and what is written for other programs."""

import json
from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats import load, read_capture, read_captures, save
from surefoot.core.motion.metrics import measure
from surefoot.core.motion.skeleton import Skeleton
from tests.clips import assert_same_motion, smpl_parameters, write_npz
from tests.trackers import scene_of


def read(folder, scene, encoding="utf-8"):
    (folder / "a.mcs").write_text(json.dumps(scene), encoding)
    return read_captures(folder / "a.mcs")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_everybody_is_read_with_the_camera_of_their_own_frames(captured, tmp_path, encoding):
    people = [(20, captured[:30]), (0, captured[40:90])]
    longer, shorter = read(tmp_path, scene_of(people, [(0.1 * frame, 1, 5) for frame in range(50)]), encoding)
    assert (longer.first_frame, shorter.first_frame) == (0, 20)
    assert_same_motion(longer.motion, people[1][1])
    assert_same_motion(shorter.motion, people[0][1])
    up_and_right = np.array([[[2 + 1, -5 + 2, 1 + 1]]])
    np.testing.assert_allclose(shorter.motion.footage[:1].project(up_and_right), [[[1080 + 270, 540 - 270]]], atol=1e-3)


def test_a_placeholder_camera_is_ignored_and_a_broken_one_noted(captured, tmp_path):
    (capture,) = read(tmp_path, scene_of([(0, captured)], [(0, 0, 0)]))
    assert (capture.motion.footage, capture.notes) == (None, [])
    (capture,) = read(tmp_path, scene_of([(0, captured)], [(np.nan, 0, 0)]))
    assert capture.motion.footage is None and "without its camera" in capture.notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"buffers": [{"uri": "../other.bin"}]}, "other files"), ({"scenes": [{}]}, "glTF"), ({"buffers": 3}, "damaged")],
)
def test_the_fault_is_named(captured, tmp_path, change, message):
    with pytest.raises(SurefootError, match=message):
        read(tmp_path, scene_of([(0, captured)], [(0, 0, 0)]) | change)


@pytest.mark.parametrize(("name", "frames"), [("boxing", [75, 75]), ("football", [229, 229, 166])])
def test_real_scenes(shared, name, frames):
    captures = read_captures(shared / "files" / "meshcapade" / f"{name}.mcs")
    assert [len(capture.motion) for capture in captures] == frames
    assert all(0.8 < np.median(capture.motion.root[:, 2]) < 1.4 for capture in captures)


@pytest.mark.parametrize("extra_joints", [30, 33])
def test_a_written_smpl_keeps_fingers_and_a_childs_feet_planted(performed, tmp_path, extra_joints):
    fingers = np.random.default_rng(0).normal(0, 0.3, (len(performed), extra_joints, 3))
    child = replace(performed, root=0.6 * performed.root, skeleton=performed.skeleton.scaled(0.6), extra_poses=fingers)
    save(child, tmp_path / "a.smpl")
    motion = load(tmp_path / "a.smpl")
    np.testing.assert_allclose(motion.extra_poses[:, -extra_joints:], fingers, atol=1e-6)
    assert measure(motion).skate_mm < 0.5 and measure(motion).penetration_mm < 0.5


@pytest.mark.parametrize("hands", [None, np.full((150, 2, 3), 0.1)], ids=["body only", "SMPL's hands"])
def test_a_written_npz_has_what_the_smplx_addon_reads(performed, tmp_path, hands):
    save(replace(performed, extra_poses=hands), tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as arrays:
        assert (str(arrays["gender"]), int(arrays["mocap_framerate"]), arrays["betas"].ndim) == ("neutral", 30, 1)
        assert arrays["poses"].shape == (150, 165) and not arrays["poses"][:, 66:].any()
        np.testing.assert_allclose(arrays["trans"] + Skeleton.mean().joints[0], performed.root)
    np.testing.assert_array_equal(load(tmp_path / "a.npz").extra_poses, hands)


def test_a_smpl_with_no_translation_walks_on_the_floor(performed, tmp_path):
    poses = smpl_parameters(performed[:85], 0, y_up=True)[0]
    motion = read_capture(write_npz(tmp_path / "a.smpl", smplVersion=2, frameRate=30, bodyPose=poses)).motion
    np.testing.assert_allclose(motion.root[:, 2], performed.root[:85, 2], atol=0.02)
    np.testing.assert_allclose(motion.root[-1] - motion.root[0], performed.root[84] - performed.root[0], atol=0.3)
