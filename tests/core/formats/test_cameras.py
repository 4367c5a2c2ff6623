"""Cameras, keypoints, masks and lost frames."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.formats import cameras, clip, load, read_capture, save
from surefoot.core.motion.rotations import matrix_to_rotvec, rotate
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.protocol import pack_motion, unpack_motion
from tests.clips import assert_same_motion, filmed, flat_arrays, held_pose, keypoint_error, write_npz

FILMED = clip.to_arrays(filmed(held_pose()))


def test_footage_and_missing_frames_are_saved_and_sent_but_no_path_is(captured, tmp_path):
    motion = filmed(captured)
    motion = replace(motion, footage=replace(motion.footage, video=tmp_path), missing=np.arange(len(motion)) == 7)
    save(motion, tmp_path / "a.npz")
    for back in (read_capture(tmp_path / "a.npz").motion, unpack_motion(pack_motion(motion))):
        for name in ("intrinsics", "world_to_camera", "keypoints", "masks"):
            np.testing.assert_array_equal(getattr(back.footage, name), getattr(motion.footage, name))
        assert back.footage.video is None
        assert np.flatnonzero(back.missing).tolist() == [7]


@pytest.mark.parametrize(
    ("change", "message", "kept"),
    [
        ({"intrinsics": None}, "no 'intrinsics'", None),
        ({"intrinsics": np.zeros((3, 3))}, "lens", None),
        ({"world_to_camera": FILMED["world_to_camera"][1:]}, "(29, 4, 4)", None),
        ({"world_to_camera": FILMED["world_to_camera"] * np.nan}, "rotation", None),
        ({"world_to_camera": FILMED["world_to_camera"] * [-1, 1, 1, 1]}, "rotation", None),
        ({"keypoints": FILMED["keypoints"][1:]}, "(29, 17, 3)", "masks"),
        ({"keypoints": FILMED["keypoints"].astype(object)}, "pickle", "masks"),
        ({"masks": FILMED["masks"][1:]}, "(29, 48, 64)", "keypoints"),
        ({"masks": FILMED["masks"].astype(object)}, "numbers", "keypoints"),
    ],
)
def test_malformed_footage_is_dropped_with_a_note(tmp_path, change, message, kept):
    arrays = {key: array for key, array in (FILMED | change).items() if array is not None}
    capture = read_capture(write_npz(tmp_path / "a.npz", **arrays))
    assert_same_motion(capture.motion, held_pose())
    assert [message in note for note in capture.notes] == [True]
    held = [name for name in ("keypoints", "masks") if getattr(capture.motion.footage, name, None) is not None]
    assert held == ([kept] if kept else [])


def test_footage_in_other_scripts_conventions_is_read(tmp_path):
    keypoints = FILMED["keypoints"].copy()
    keypoints[3, 5, 0], keypoints[4, 5, 2] = np.nan, 1.02
    masks = np.asfortranarray(FILMED["masks"] * np.uint8(255))
    changes = {"keypoints": keypoints, "masks": masks, "world_to_camera": FILMED["world_to_camera"][0]}
    motion = load(write_npz(tmp_path / "a.npz", **FILMED | changes))
    assert motion.footage.keypoints[2:5, 5, 2].tolist() == [0.75, 0, 1]
    assert keypoint_error(motion) < 1e-6
    np.testing.assert_array_equal(motion.footage.masks, FILMED["masks"])


def test_masks_over_the_limit_are_downsampled_with_their_camera(tmp_path, monkeypatch):
    monkeypatch.setattr(cameras, "MOST_MASK_BYTES", 2**18)
    motion = filmed(held_pose(), size=(240, 300))
    save(motion, tmp_path / "a.npz")
    capture = read_capture(tmp_path / "a.npz")
    assert "100 by 80" in capture.notes[0]
    np.testing.assert_array_equal(capture.motion.footage.masks, motion.footage.masks[:, 1::3, 1::3])
    np.testing.assert_allclose(capture.motion.footage.keypoints[..., :2], motion.footage.keypoints[..., :2] / 3)
    assert keypoint_error(capture.motion) < 1e-6


def test_frames_that_a_track_lacks_are_filled_and_marked(performed, tmp_path):
    motion, kept = filmed(performed[:60]), np.r_[0:30, 33:60]
    arrays = clip.to_arrays(motion[kept])
    capture = read_capture(write_npz(tmp_path / "a.npz", **arrays, frame_ids=kept + 100))
    assert (capture.first_frame, np.flatnonzero(capture.motion.missing).tolist()) == (100, [30, 31, 32])
    assert "lacks 3" in capture.notes[0]
    assert_same_motion(capture.motion[kept], motion[kept])
    assert_same_motion(capture.motion, motion, 0.15)
    np.testing.assert_allclose(capture.motion.footage.world_to_camera, motion.footage.world_to_camera, atol=0.01)
    assert not capture.motion.footage.keypoints[30:33].any()
    assert keypoint_error(capture.motion) < 1e-6


def test_a_gvhmr_folder_gives_its_camera_keypoints_and_video(captured, tmp_path):
    torch = pytest.importorskip("torch")
    motion = filmed(captured)
    footage, turn = motion.footage, motion.footage.world_to_camera[:, :3, :3]
    seen = {
        "global_orient": matrix_to_rotvec(turn @ motion.rotations[:, 0]),
        "transl": rotate(turn, motion.root) + footage.world_to_camera[:, :3, 3] - motion.skeleton.joints[0],
    }
    content = {
        name: {key: torch.tensor(array) for key, array in arrays.items()}
        for name, arrays in {"smpl_params_global": flat_arrays(motion), "smpl_params_incam": seen}.items()
    }
    path, keypoints = tmp_path / "hmr4d_results.pt", tmp_path / "preprocess" / "vitpose.pt"
    torch.save(content | {"K_fullimg": torch.tensor(footage.intrinsics).expand(len(motion), 3, 3)}, path)
    keypoints.parent.mkdir()
    torch.save(torch.tensor(footage.keypoints), keypoints)
    (tmp_path / "0_input_video.mp4").touch()
    back = load(path, fps=30)
    assert keypoint_error(back) < 1e-6
    assert back.footage.video == tmp_path / "0_input_video.mp4"

    keypoints.write_bytes(b"cut")
    capture = read_capture(path, fps=30)
    assert capture.motion.footage.keypoints is None
    assert "vitpose.pt" in capture.notes[0]


def test_the_real_tennis_player_projects_onto_the_keypoints(shared):
    motion = load(shared / "files" / "gvhmr" / "tennis" / "hmr4d_results.pt", fps=30)
    joints = [JOINT[f"{side}_{part}"] for part in ("knee", "ankle") for side in ("left", "right")]
    keypoints = motion.footage.keypoints[..., :2]
    errors = np.linalg.norm(motion.footage.project(motion.in_world()[0][:, joints]) - keypoints[:, 13:], axis=-1)
    assert np.median(errors / np.ptp(keypoints[..., 1], axis=1)[:, None]) < 0.05
