"""WHAM, TRAM and 4D-Humans, written here with the libraries that they write with."""

from collections import defaultdict
from dataclasses import replace

import joblib
import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats import read_capture, read_captures
from surefoot.core.formats.evidence import rigid_matrices
from surefoot.core.motion.footage import Footage
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, matrix_to_rotvec, rotvec_to_matrix, yaw_matrix
from surefoot.core.motion.skeleton import JOINT
from tests.clips import assert_same_motion

SMPL_PELVIS = np.array([0, -0.24, 0.03])
LENS = np.array([[np.hypot(1920, 1080), 0, 960], [0, np.hypot(1920, 1080), 540], [0, 0, 1]])
TO_CAMERA = rotvec_to_matrix(np.radians([15, 0, 0])) @ Y_UP_TO_Z_UP
CAMERA_PLACE = np.array([0.5, -9.0, 3.0])
COCO = {7: "left_elbow", 8: "right_elbow", 9: "left_wrist", 10: "right_wrist"}
COCO |= {13: "left_knee", 14: "right_knee", 15: "left_ankle", 16: "right_ankle"}


@pytest.fixture(scope="module")
def people(performed):
    """Each one's motion and the video frames in which it was seen. The second comes late and is lost for a moment."""
    second = performed[10:70].turned(yaw_matrix(2.0)).shifted(np.array([1.5, 0.5, 0]))
    return [(performed[:90], np.arange(90)), (second, np.r_[20:50, 53:80])]


def seen(motion, frames):
    """In the space of a still camera that looks down by 15 degrees."""
    return motion[frames - frames[0]].shifted(-CAMERA_PLACE).turned(TO_CAMERA)


def with_hands(rotations):
    return np.concatenate([rotations, np.tile(np.eye(3), (len(rotations), 2, 1, 1))], axis=1).astype(np.float32)


def pixels(motion, footage=None):
    footage = footage or Footage(LENS, rigid_matrices(np.eye(3)[None], np.zeros((1, 3))))
    return footage.project(motion.in_world()[0])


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


def write_wham(folder, people):
    results, tracking = defaultdict(dict), defaultdict(dict)
    for number, (motion, frames) in enumerate(people):
        in_camera, world = seen(motion, frames), motion[frames - frames[0]].turned(Y_UP_TO_Z_UP.T @ yaw_matrix(number))
        hips = world.in_world()[0][:, 1:3].mean(1)
        results[np.int32(number)] = {
            "pose": matrix_to_rotvec(with_hands(in_camera.rotations)).reshape(-1, 72),
            "trans": in_camera.root - SMPL_PELVIS,
            "pose_world": matrix_to_rotvec(with_hands(world.rotations)).reshape(-1, 72),
            "trans_world": hips - hips[0],
            "verts": np.zeros((len(frames), 50, 3)),
            "frame_ids": frames,
        }
        keypoints = np.ones((len(frames), 17, 3))
        keypoints[:, list(COCO), :2] = pixels(in_camera)[:, [JOINT[name] for name in COCO.values()]]
        tracking[np.int32(number)] = {"keypoints": keypoints}
    joblib.dump(tracking, folder / "tracking_results.pth")
    joblib.dump(results, folder / "wham_output.pkl")
    return folder / "wham_output.pkl"


def test_wham_people_meet_in_one_world_with_their_lens(people, tmp_path):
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


def write_tram(folder, people):
    torch = pytest.importorskip("torch")
    (folder / "hps").mkdir()
    for number, (motion, frames) in enumerate(people):
        in_camera = seen(motion, frames)
        track = {"pred_rotmat": with_hands(in_camera.rotations), "pred_trans": in_camera.root[:, None] - SMPL_PELVIS}
        track |= {"pred_shape": np.zeros((len(frames), 10)), "frame": frames}
        np.save(folder / "hps" / f"hps_track_{number}.npy", {key: torch.tensor(array) for key, array in track.items()})
    camera = {
        "world_cam_R": np.tile(Y_UP_TO_Z_UP.T @ TO_CAMERA.T, (90, 1, 1)),
        "world_cam_T": np.zeros((90, 3), np.float32),
        "img_focal": LENS[0, 0],
        "img_center": LENS[:2, 2],
    }
    np.save(folder / "camera.npy", camera)
    return folder / "camera.npy"


def test_trams_camera_stands_for_everybody_and_a_track_for_one(people, tmp_path):
    assert_everybody_is_read(read_captures(write_tram(tmp_path, people)), people, 0.002)
    (alone,) = read_captures(tmp_path / "hps" / "hps_track_1.npy")
    assert_same_motion(alone.motion, read_capture(tmp_path / "camera.npy", person=2).motion)

    (tmp_path / "camera.npy").unlink()
    blind = read_capture(tmp_path / "hps" / "hps_track_0.npy")
    assert "No camera.npy" in blind.notes[0]
    np.testing.assert_allclose(blind.motion.root[:, 2], people[0][0].root[:, 2], atol=0.06)


def write_4d_humans(folder, people):
    video = {f"img/{time:06}.jpg": defaultdict(list, time=time, tid=[]) for time in range(90)}
    passer_by = replace(people[0][0][:3], root=people[0][0].root[:3] + 1), np.arange(3)
    for number, (motion, frames) in reversed(list(enumerate([*people, passer_by], start=7))):
        in_camera = seen(motion, frames)
        rotations, row = with_hands(in_camera.rotations), 0
        for time in range(frames[0], frames[-1] + 1):
            row = np.searchsorted(frames, time, "right") - 1
            entry = {
                "tid": number,
                "tracked_time": int(time - frames[row]),
                "smpl": {"global_orient": rotations[row, :1], "body_pose": rotations[row, 1:], "betas": np.zeros(10)},
                "camera": (in_camera.root[row] - SMPL_PELVIS) * [1, 1, 5000 / 256 * 1920 / LENS[0, 0]],
                "size": [1080, 1920],
                "mask": [{"size": [1080, 1920], "counts": b"Zb0"}],
            }
            for key, value in entry.items():
                video[f"img/{time:06}.jpg"][key].append(value)
    joblib.dump({name: dict(frame) for name, frame in video.items()}, folder / "demo_walk.pkl", compress=3)
    return folder / "demo_walk.pkl"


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
