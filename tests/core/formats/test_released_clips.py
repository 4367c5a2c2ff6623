"""Clip files that 0.1.0 wrote open with everything that they hold."""

from pathlib import Path

import numpy as np
import pytest

from surefoot.core.formats import read_capture, save
from surefoot.core.formats.captures import Ambiguity
from surefoot.core.formats.registry import read_raw_captures
from surefoot.core.motion.rotations import rotvec_to_matrix
from tests.clips import keypoint_error

FITTED = Path(__file__).parents[2] / "released" / "0.1.0" / "clip" / "fitted.npz"
"""Ten frames of the sample clip on a shaped body with fitted capsules, with fingers, footage and a missing frame."""


def read_arrays(path):
    with np.load(path) as arrays:
        return dict(arrays)


def assert_body_is_as_stored(capture, stored):
    motion, poses = capture.motion, stored["poses"].reshape(len(stored["poses"]), -1, 3).astype(float)
    assert motion.fps == stored["mocap_framerate"]
    np.testing.assert_array_equal(motion.skeleton.joints, stored["rest_joints"])
    np.testing.assert_allclose(motion.rotations, rotvec_to_matrix(poses[:, :22]), rtol=0, atol=1e-12)
    np.testing.assert_allclose(motion.root, stored["trans"] + motion.skeleton.joints[0], rtol=0, atol=1e-12)


@pytest.mark.parametrize("name", ["captured.npz", "restored.npz"])
def test_the_released_samples_open(shared, name):
    path = shared / "released" / "0.1.0" / name
    capture = read_capture(path)
    assert_body_is_as_stored(capture, read_arrays(path))
    assert capture.notes == []


def test_a_clip_with_a_fitted_body_fingers_and_a_camera_opens_whole():
    capture, stored = read_capture(FITTED), read_arrays(FITTED)
    motion, skeleton = capture.motion, capture.motion.skeleton
    assert_body_is_as_stored(capture, stored)
    np.testing.assert_array_equal(skeleton.capsules, stored["flesh"])
    assert (skeleton.family, skeleton.gender, skeleton.betas[:3].tolist()) == ("SMPL-X", "female", [1, -0.5, 0])
    np.testing.assert_array_equal(motion.extra_poses.reshape(10, 99), stored["poses"][:, 66:])
    for key in ("intrinsics", "world_to_camera", "keypoints", "masks"):
        np.testing.assert_array_equal(getattr(motion.footage, key), stored[key])
    assert keypoint_error(motion) < 1e-6
    assert np.flatnonzero(motion.missing).tolist() == [4]
    assert capture.notes == ["The track lacks 1 of its frames (4, counting from 0). A restore regenerates them."]


def test_its_checksum_still_holds_so_nothing_is_inferred():
    (raw,) = read_raw_captures(FITTED, None)
    assert raw.ambiguities == Ambiguity.NONE


def test_saving_it_again_writes_the_same_arrays(tmp_path):
    save(read_capture(FITTED).motion, tmp_path / "again.npz")
    stored, again = read_arrays(FITTED), read_arrays(tmp_path / "again.npz")
    assert again.keys() == stored.keys()
    for key in stored.keys() - {"surefoot_checksum"}:  # the checksum follows the poses' last bits
        if stored[key].dtype.kind == "f":
            np.testing.assert_allclose(again[key], stored[key], rtol=0, atol=1e-12, err_msg=key)
        else:
            np.testing.assert_array_equal(again[key], stored[key], err_msg=key)
