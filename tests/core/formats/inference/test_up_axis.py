import numpy as np
import pytest

from surefoot.core.formats import clip, load, read_capture
from surefoot.core.formats.inference.up_axis import TO_Z_UP, infer_up_axis
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix, yaw_matrix
from tests.clips import assert_same_motion, flat_arrays, held_pose, write_npz

AS_STORED = {"Z": np.eye(3), "Y": Y_UP_TO_Z_UP.T, "-Y": Y_UP_TO_Z_UP}


def turn(*degrees):
    return rotvec_to_matrix(np.radians(degrees))


@pytest.mark.parametrize("axis", AS_STORED)
@pytest.mark.parametrize("floor", [0, -0.92, 0.35])
@pytest.mark.parametrize("frames", [slice(None), slice(20, 50), slice(85, 125)], ids=["all", "walk", "jump"])
def test_comes_out_upright_wherever_the_floor_is(captured, axis, floor, frames):
    motion = captured[frames].turned(yaw_matrix(2.0)).shifted(np.array([0, 0, floor]))
    assert infer_up_axis(motion.turned(AS_STORED[axis]), "Z") == axis


@pytest.mark.parametrize("axis", AS_STORED)
def test_standing_still_is_not_taken_for_lying(axis):
    assert infer_up_axis(held_pose().turned(AS_STORED[axis]), "Z") == axis


@pytest.mark.parametrize("heading", np.radians([0, 45, 90, 180]))
@pytest.mark.parametrize(
    "pose",
    [
        {"pelvis": np.eye(3)},
        {"pelvis": turn(0, 180, 0), "left_ankle": turn(60, 0, 0), "right_ankle": turn(60, 0, 0)},
        {"pelvis": Y_UP_TO_Z_UP.T, "left_shoulder": turn(0, 0, 95), "right_shoulder": turn(0, 0, -92)},
    ],
    ids=["on the back", "on the front", "handstand"],
)
def test_a_body_that_really_lies_or_stands_on_its_hands_stays_so(pose, heading):
    assert infer_up_axis(held_pose(**pose).turned(yaw_matrix(heading)), "Z") == "Z"


@pytest.mark.parametrize("heading", np.radians([0, 90]))
def test_a_body_on_a_bed_or_hanging_from_a_bar_stays_so(heading):
    feet = {"left_ankle": turn(35, 0, 0), "right_ankle": turn(35, 0, 0)}
    arms = {"left_shoulder": turn(0, 0, 95), "right_shoulder": turn(0, 0, -92)}
    for pose in (held_pose(pelvis=np.eye(3), **feet), held_pose(**feet, **arms)):
        assert infer_up_axis(pose.turned(yaw_matrix(heading)).shifted(np.array([0, 0, 0.55])), "Z") == "Z"


@pytest.mark.parametrize("axis", ["Y", "-Y", "X", "-X", "-Z"])
def test_a_clip_that_lies_flat_or_upside_down_is_stood_up_and_says_so(captured, tmp_path, axis):
    capture = read_capture(write_npz(tmp_path / "a.npz", **clip.to_arrays(captured.turned(TO_Z_UP[axis].T))))
    assert_same_motion(capture.motion, captured)
    undo = "If that is wrong, set Up to Z (--up Z)."
    assert capture.notes == [f"The motion had {axis} up instead of Z, and was stood upright. {undo}"]


def test_a_flat_npz_in_camera_space_is_stood_up(captured, tmp_path):
    path = write_npz(tmp_path / "a.npz", **flat_arrays(captured.turned(turn(180, 0, 0))))
    assert_same_motion(read_capture(path).motion, captured)


@pytest.mark.parametrize("axis", TO_Z_UP)
def test_the_users_axis_is_taken_as_given(tmp_path, axis):
    lying = held_pose(pelvis=np.eye(3))
    stored = lying.turned(TO_Z_UP[axis].T)
    assert TO_Z_UP[axis][2, "XYZ".index(axis[-1])] == (-1 if "-" in axis else 1)
    assert_same_motion(load(write_npz(tmp_path / "a.npz", **clip.to_arrays(stored)), up=axis), lying)
