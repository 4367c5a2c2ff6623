import numpy as np
import pytest

import surefoot
from surefoot.core.errors import SurefootError
from surefoot.restore.repair.video.matching import align_video
from tests.clips import held_pose
from tests.videos import number_of, numbered, with_camera, write_video

FRAMES = np.array([0, 1, 1, 13, 30, 31, 59])


def read_frame_numbers(video, frames=FRAMES):
    match = align_video(with_camera(held_pose(60), video))
    return [number_of(picture) for picture in match.read_pictures(frames, lambda: None)]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".ts"])
def test_each_frame_gets_its_own_picture(tmp_path, suffix):
    assert read_frame_numbers(write_video(tmp_path / f"tälje [1]{suffix}", numbered(60))) == FRAMES.tolist()


def test_a_relabelled_rate_keeps_one_picture_for_each_pose(tmp_path):
    assert read_frame_numbers(write_video(tmp_path / "v.mp4", numbered(60), fps=60)) == FRAMES.tolist()


@pytest.mark.parametrize("fps", [24, 60, 120])
def test_another_rate_is_matched_by_time(tmp_path, fps):
    numbers = read_frame_numbers(write_video(tmp_path / "v.mp4", numbered(2 * fps), fps))
    np.testing.assert_allclose(numbers, FRAMES * fps / 30, atol=0.5)


def test_a_variable_rate_is_matched_by_each_frames_time(tmp_path):
    times = np.concatenate([np.arange(60) / 60, 1 + np.arange(30) / 30])
    assert read_frame_numbers(write_video(tmp_path / "v.mp4", numbered(90), 60, times)) == [0, 2, 2, 26, 60, 61, 89]


def test_frames_that_a_phone_trimmed_away_are_not_counted(tmp_path):
    video = write_video(tmp_path / "v.mp4", numbered(67), times=np.arange(-7, 60) / 30)
    assert read_frame_numbers(video) == (FRAMES + 7).tolist()


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_rotation_tag_is_honoured(tmp_path, turns):
    stored = np.rot90(numbered(60), -turns, (1, 2))
    assert read_frame_numbers(write_video(tmp_path / "v.mov", stored, rotation=90 * turns)) == FRAMES.tolist()


def test_a_tag_that_the_capture_ignored_is_ignored(tmp_path):
    assert read_frame_numbers(write_video(tmp_path / "v.mov", numbered(60), rotation=90)) == FRAMES.tolist()


def test_a_scaled_video_is_measured_in_the_cameras_pixels(tmp_path):
    match = align_video(with_camera(held_pose(60), write_video(tmp_path / "v.mp4", numbered(60, (96, 128)))))
    assert (match.scale, *match.size) == (2, 64, 48)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gone.mp4", "Cannot open"),
        ("short.mp4", "40 frames"),
        ("square.mp4", "64 by 64"),
        ("cut.mp4", "damaged"),
        ("empty.mp4", "damaged"),
        ("list.ffconcat", "no video"),
    ],
)
def test_a_wrong_video_is_one_line(tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    whole = write_video(tmp_path / "whole.mp4", numbered(60)).read_bytes()
    write_video(tmp_path / "short.mp4", numbered(40))
    write_video(tmp_path / "square.mp4", numbered(60, (64, 64)))
    (tmp_path / "cut.mp4").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "list.ffconcat").write_text("ffconcat version 1.0\nfile whole.mp4\n")
    with pytest.raises(SurefootError, match=message) as caught:
        surefoot.with_video(with_camera(held_pose(60)), name)
    assert "\n" not in str(caught.value)


def test_a_motion_without_a_camera_takes_no_video(tmp_path):
    with pytest.raises(SurefootError, match="no camera"):
        surefoot.with_video(held_pose(60), write_video(tmp_path / "v.mp4", numbered(60)))
