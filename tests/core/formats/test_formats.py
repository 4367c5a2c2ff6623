"""Each format, written here as its tool writes it, must give the motion back."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats import load, read_capture, save
from surefoot.core.motion.skeleton import Skeleton
from tests.clips import assert_same_motion, flat_arrays, smpl_parameters, write_npz

SMPL, SMPLX = (0, -0.24, 0.03), (0.0031, -0.3514, 0.012)


def test_a_saved_clip_keeps_its_skeleton_rate_and_fingers(captured, tmp_path):
    fingers = np.random.default_rng(0).normal(size=(len(captured), 33, 3))
    motion = replace(captured, skeleton=Skeleton(1.1 * captured.skeleton.joints), fps=29.97, extra_poses=fingers)
    save(motion, tmp_path / "clip.npz")
    capture = read_capture(tmp_path / "clip.npz")
    assert_same_motion(capture.motion, motion, 1e-12)
    np.testing.assert_array_equal(capture.motion.extra_poses, fingers)
    assert (capture.motion.fps, capture.notes) == (29.97, [])
    with np.load(tmp_path / "clip.npz", allow_pickle=False) as arrays:
        np.testing.assert_allclose(arrays["trans"] + arrays["rest_joints"][0], motion.root)
        assert arrays["poses"].shape == (len(motion), 165)


def test_smplh_fingers_are_saved_where_smplx_has_them(captured, tmp_path):
    fingers = np.random.default_rng(0).normal(size=(len(captured), 30, 3))
    save(replace(captured, extra_poses=fingers), tmp_path / "clip.npz")
    with np.load(tmp_path / "clip.npz") as arrays:
        poses = arrays["poses"].reshape(len(captured), 55, 3)
    assert (poses[:, 25:] == fingers).all() and not poses[:, 22:25].any()


def test_an_unknown_format_is_not_saved(captured, tmp_path):
    with pytest.raises(SurefootError, match=r"\.npz"):
        save(captured, tmp_path / "clip.fbx")
    assert not list(tmp_path.iterdir())


def test_flat_npz_and_its_assumed_rate(captured, tmp_path):
    path = write_npz(tmp_path / "flat.npz", **flat_arrays(captured))
    with pytest.warns(UserWarning, match="30 fps is assumed"):
        assert_same_motion(load(path), captured)
    capture = read_capture(path, fps=60)
    assert (capture.motion.fps, capture.notes) == (60, [])


@pytest.mark.parametrize("y_up", [False, True])
@pytest.mark.parametrize(("width", "rest_pelvis"), [(66, SMPLX), (72, SMPL), (156, SMPL), (165, SMPLX)])
def test_amass_adds_its_models_pelvis_before_it_is_turned(captured, tmp_path, width, rest_pelvis, y_up):
    poses, trans = smpl_parameters(captured, rest_pelvis, y_up)
    poses = np.pad(poses.reshape(-1, 66), [(0, 0), (0, width - 66)], constant_values=0.25)
    capture = read_capture(write_npz(tmp_path / "a.npz", poses=poses, trans=trans, fps=30))
    assert_same_motion(capture.motion, captured)
    assert any("Y up" in note for note in capture.notes) == y_up
    if width > 66:
        np.testing.assert_array_equal(capture.motion.extra_poses.reshape(len(poses), -1), poses[:, 66:])


@pytest.mark.parametrize("key", ["mocap_framerate", "mocap_frame_rate", "fps"])
def test_amass_rate_keys_and_unused_pickles(captured, tmp_path, key):
    poses, trans = smpl_parameters(captured, SMPLX)
    path = write_npz(tmp_path / "a.npz", poses=poses, trans=trans, markers=np.array({"a": 1}), **{key: [120]})
    assert load(path).fps == 120


@pytest.mark.parametrize(("version", "rest_pelvis", "extra_joints"), [(1, SMPL, 30), (2, SMPLX, 33)])
def test_smpl_file_puts_hands_where_its_model_has_them(captured, tmp_path, version, rest_pelvis, extra_joints):
    poses, trans = smpl_parameters(captured, rest_pelvis, y_up=True)
    arrays = {"bodyPose": poses, "bodyTranslation": trans, "leftHandPose": np.ones((len(poses), 15, 3))}
    motion = load(write_npz(tmp_path / "a.smpl", smplVersion=version, frameRate=24.675, **arrays))
    assert_same_motion(motion, captured)
    assert motion.fps == 24.675
    assert motion.extra_poses[0, :, 0].tolist() == [0] * (extra_joints - 30) + [1] * 15 + [0] * 15


@pytest.mark.parametrize("name", ["somersault", "lunges", "tennis"])
def test_real_gvhmr_results_match_their_conversions(shared, name):
    motion = load(shared / "files" / "gvhmr" / name / "hmr4d_results.pt", fps=30)
    assert_same_motion(motion, load(shared / "cases" / "real" / f"{name}.npz"))


@pytest.mark.parametrize(
    ("name", "frames", "fps"),
    [
        ("npz/gvhmr_flat.npz", 312, 30),
        ("npz/amass_style.npz", 119, 30),
        ("meshcapade/dance_with_fingers.smpl", 605, 24),
    ],
)
def test_other_real_files_stand_on_their_floor(shared, name, frames, fps):
    motion = read_capture(shared / "files" / name).motion
    assert (len(motion), motion.fps) == (frames, fps)
    assert 0.7 < np.median(motion.root[:, 2]) < 1.15


def test_the_real_broken_export_is_refused(shared):
    with pytest.raises(SurefootError, match=r"'global_orient' has shape \(312, 63\)"):
        load(shared / "files" / "npz" / "broken_export.npz")
