import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats import read_capture, read_captures
from tests.clips import assert_same_motion, smpl_parameters, write_npz
from tests.positions import make_humanml_features, measure_fit, write_aist, write_kimodo, write_mdm, y_up_joints


def test_mdms_samples_keep_their_lengths_and_stand_apart(performed, tmp_path):
    first, second = read_captures(write_mdm(tmp_path / "results.npy", [performed[:30], performed[:20]]))
    assert [(len(each.motion), each.motion.fps) for each in (first, second)] == [(30, 20), (20, 20)]
    assert measure_fit(first.motion, performed[:30])[0].max() < 10
    assert second.motion.root[:, 0].min() - first.motion.root[:, 0].max() == pytest.approx(2)
    assert first.notes == ["Its prompt was 'walk'."]


def test_humanmls_features_integrate_to_the_path(performed, tmp_path):
    np.save(tmp_path / "a.npy", make_humanml_features(performed[:81]))
    truth = performed[:80].shifted(-performed.root[0] * [1, 1, 0])
    assert measure_fit(read_capture(tmp_path / "a.npy").motion, truth)[0].max() < 10


def test_normalised_features_are_named(performed, tmp_path):
    features = make_humanml_features(performed[20:50])
    np.save(tmp_path / "a.npy", (features - features.mean(0)) / (features.std(0) + 1e-3))
    with pytest.raises(SurefootError, match=r"Std\.npy"):
        read_capture(tmp_path / "a.npy")


def test_kimodos_rotations_are_used_as_they_are(performed, tmp_path):
    assert_same_motion(read_capture(write_kimodo(tmp_path / "a.npz", performed)).motion, performed)


def test_kimodos_amass_export_has_no_poses_key(performed, tmp_path):
    poses, translation = smpl_parameters(performed, performed.skeleton.joints[0])
    arrays = {"root_orient": poses[:, 0], "pose_body": poses[:, 1:].reshape(-1, 63), "trans": translation}
    assert_same_motion(read_capture(write_npz(tmp_path / "a.npz", **arrays, mocap_frame_rate=30)).motion, performed)


def test_kimodos_robot_is_named(tmp_path):
    with pytest.raises(SurefootError, match="G1 robot"):
        read_capture(write_npz(tmp_path / "a.npz", posed_joints=np.ones((30, 34, 3))))


def test_aists_path_is_divided_by_its_scaling(performed, tmp_path):
    motion = read_capture(write_aist(tmp_path / "a.pkl", performed.shifted(np.array([0, 0, 0.9])))).motion
    assert motion.fps == 60
    np.testing.assert_allclose(motion.root, performed.root, atol=0.015)
    np.testing.assert_allclose(motion.rotations, performed.rotations, atol=1e-6)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda joints: joints[:, :21], "shape (30, 21, 3)"),
        (lambda joints: joints[0, 0], "shape (3,)"),
        (lambda joints: joints[:, ::-1], "not a body's joints in SMPL's order"),
        (lambda joints: joints[:, :17], "not a body's joints in Human3.6M's or COCO's order"),
        (lambda joints: np.random.default_rng(0).normal(size=joints.shape), "not a body's joints"),
        (np.ones_like, "not a body's joints"),
        (lambda joints: joints * np.nan, "no position for the left hip"),
        (lambda joints: joints.astype(str), "does not hold numbers"),
    ],
)
def test_an_array_of_an_unknown_layout_is_named(performed, tmp_path, make, message):
    np.save(tmp_path / "a.npy", make(y_up_joints(performed[20:50])))
    with pytest.raises(SurefootError) as caught:
        read_capture(tmp_path / "a.npy")
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("name", "frames", "fps"),
    [
        ("generated/kimodo.npz", 150, 30),
        ("generated/mdm_results.npy", 60, 20),
        ("generated/humanml_263.npy", 170, 20),
        ("other/videopose3d.npy", 900, 30),
        ("other/pose2sim.trc", 100, 60),
        ("other/aist.pkl", 720, 60),
    ],
)
def test_a_real_file_gives_an_adult_on_the_floor(shared, name, frames, fps):
    motion = read_capture(shared / "files" / name).motion
    assert (len(motion), motion.fps) == (frames, fps)
    assert 0.9 < motion.skeleton.size < 1.1
    assert abs(np.median(motion.in_world()[0][..., 2].min(1))) < 0.1
