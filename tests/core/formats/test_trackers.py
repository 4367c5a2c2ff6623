import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats import read_capture, read_captures
from surefoot.core.motion.rotations import yaw_matrix
from surefoot.core.motion.skeleton import JOINT
from tests.clips import assert_same_motion
from tests.trackers import COCO, LENS, pixels, seen, write_4d_humans, write_tram, write_wham


@pytest.fixture(scope="module")
def people(performed):
    """Each one's motion and the video frames in which it was seen. The second comes late and is lost for a moment."""
    second = performed[10:70].turned(yaw_matrix(2.0)).shifted(np.array([1.5, 0.5, 0]))
    return [(performed[:90], np.arange(90)), (second, np.r_[20:50, 53:80])]


def assert_everybody_is_read(captures, people, tolerance):
    """The floor is at zero, but the world's origin and heading are each tool's own."""
    assert [capture.first_frame for capture in captures] == [0, 20]
    assert np.flatnonzero(captures[1].motion.missing).tolist() == [30, 31, 32]
    ours, theirs = captures[0].motion, people[0][0]
    turn = theirs.rotations[0, 0] @ ours.rotations[0, 0].T
    heading = yaw_matrix(np.arctan2(turn[1, 0], turn[0, 0]))
    offset = (theirs.root[0] - heading @ ours.root[0]) * [1, 1, 0]
    for capture, (motion, frames) in zip(captures, people, strict=True):
        rows = frames - frames[0]
        known = capture.motion[rows]
        assert_same_motion(known.turned(heading).shifted(offset), motion[rows], tolerance)
        np.testing.assert_allclose(pixels(known, known.footage), pixels(seen(motion, frames)), atol=5)


def test_wham_people_share_one_world_and_get_their_intrinsics(people, tmp_path):
    captures = read_captures(write_wham(tmp_path, people))
    assert_everybody_is_read(captures, people, 0.002)
    np.testing.assert_allclose(captures[1].motion.footage.intrinsics, LENS, atol=0.1)


def test_wham_without_its_tracking_has_no_lens_and_so_no_camera(people, tmp_path):
    path = write_wham(tmp_path, people)
    (tmp_path / "tracking_results.pth").write_bytes(b"\x80\x04cut")
    capture = read_capture(path, 30, person=2)
    assert capture.motion.footage is None
    assert "tracking_results.pth" in capture.notes[0]
    assert "2 people" in read_capture(path).notes[-1]
    with pytest.raises(SurefootError, match="1 to 2"):
        read_capture(path, person=3)


def test_trams_camera_file_gives_everybody_and_a_track_file_one_person(people, tmp_path):
    assert_everybody_is_read(read_captures(write_tram(tmp_path, people)), people, 0.002)
    (alone,) = read_captures(tmp_path / "hps" / "hps_track_1.npy")
    assert_same_motion(alone.motion, read_capture(tmp_path / "camera.npy", person=2).motion)

    (tmp_path / "camera.npy").unlink()
    without_camera = read_capture(tmp_path / "hps" / "hps_track_0.npy")
    assert "No camera.npy" in without_camera.notes[0]
    np.testing.assert_allclose(without_camera.motion.root[:, 2], people[0][0].root[:, 2], atol=0.06)


def test_4d_humans_in_a_pitched_cameras_space_is_levelled(people, tmp_path):
    captures = read_captures(write_4d_humans(tmp_path, people))
    assert_everybody_is_read(captures, people, 0.07)
    assert "1 of its tracks were too short" in captures[0].notes[0]


def test_the_real_wham_punch_stands_on_the_floor_and_on_its_keypoints(shared):
    motion = read_capture(shared / "files" / "wham" / "punch" / "wham_output.pkl").motion
    assert len(motion) == 31
    assert 0.8 < motion.root[:, 2].min() < motion.root[:, 2].max() < 1.05
    errors = pixels(motion, motion.footage)[:, [JOINT[name] for name in COCO.values()]]
    errors -= motion.footage.keypoints[:, list(COCO), :2]
    assert np.median(np.linalg.norm(errors, axis=-1)) < 25
