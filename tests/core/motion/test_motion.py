from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT
from tests.clips import held_pose


def test_the_rest_pose_stands_with_its_own_joints():
    motion = held_pose()
    expected = (motion.skeleton.joints - motion.skeleton.joints[0]) @ Y_UP_TO_Z_UP.T + motion.root[0]
    np.testing.assert_allclose(motion.in_world()[0][0], expected, atol=1e-12)


def test_a_bent_knee_moves_only_what_hangs_from_it():
    bent = replace(held_pose(left_knee=rotvec_to_matrix(np.array([1.0, 0, 0]))), root=held_pose().root)
    moved = np.linalg.norm(bent.in_world()[0][0] - held_pose().in_world()[0][0], axis=1) > 1e-9
    assert set(np.flatnonzero(moved)) == {JOINT["left_ankle"], JOINT["left_foot"]}


def test_turning_and_shifting_carry_every_joint(performed):
    turn, offset = rotvec_to_matrix(np.array([0.3, -1, 2])), np.array([1, 2, 3])
    joints = performed.turned(turn).shifted(offset).in_world()[0]
    np.testing.assert_allclose(joints, performed.in_world()[0] @ turn.T + offset, atol=1e-12)


def test_a_slice_takes_the_fingers_along():
    part = replace(held_pose(), extra_poses=np.arange(90.0).reshape(30, 1, 3))[10:25]
    assert (len(part), part.seconds, part.extra_poses[0, 0, 0]) == (15, 0.5, 30)


def test_the_first_nan_frame_is_named():
    root = held_pose().root
    root[7:9] = np.nan
    with pytest.raises(SurefootError, match="first in frame 7"):
        replace(held_pose(), root=root)


@pytest.mark.parametrize("change", [{"fps": 0}, {"fps": np.nan}, {"root": np.zeros((29, 3))}])
def test_impossible_rates_and_shapes_are_refused(change):
    with pytest.raises(SurefootError):
        replace(held_pose(), **change)
