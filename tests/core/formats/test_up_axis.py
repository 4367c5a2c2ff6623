import numpy as np
import pytest

from surefoot.core.formats import read_capture
from surefoot.core.formats.up_axis import stand_upright
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix, yaw_matrix
from tests.clips import assert_same_motion, held_pose

AS_STORED = {None: np.eye(3), "Y": Y_UP_TO_Z_UP.T, "-Y": Y_UP_TO_Z_UP}


def turn(*degrees):
    return rotvec_to_matrix(np.radians(degrees))


@pytest.mark.parametrize("axis", AS_STORED)
@pytest.mark.parametrize("floor", [0, -0.92, 0.35])
@pytest.mark.parametrize("frames", [slice(None), slice(20, 50), slice(85, 125)], ids=["all", "walk", "jump"])
def test_comes_out_upright_wherever_the_floor_is(captured, axis, floor, frames):
    motion = captured[frames].turned(yaw_matrix(2.0)).shifted(np.array([0, 0, floor]))
    upright, found = stand_upright(motion.turned(AS_STORED[axis]))
    assert found == axis
    assert_same_motion(upright, motion)


@pytest.mark.parametrize("axis", AS_STORED)
def test_standing_still_is_not_taken_for_lying(axis):
    assert stand_upright(held_pose().turned(AS_STORED[axis]))[1] == axis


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
    assert stand_upright(held_pose(**pose).turned(yaw_matrix(heading)))[1] is None


def test_no_real_case_is_turned(shared):
    paths = sorted((shared / "cases").rglob("*.npz"))
    assert paths
    assert [path for path in paths if read_capture(path).found_up] == []
