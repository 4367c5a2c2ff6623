import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.motion.skeleton import JOINT, PARENTS, Skeleton


def test_parents_come_before_their_children():
    assert all(parent < joint for joint, parent in enumerate(PARENTS))


def test_size_follows_scale_and_not_place():
    assert Skeleton(0.6 * Skeleton.mean().joints + 3).size == pytest.approx(0.6)


def test_a_bone_of_zero_length_is_named():
    joints = Skeleton.mean().joints
    joints[JOINT["left_knee"]] = joints[JOINT["left_hip"]]
    with pytest.raises(SurefootError, match="left_hip to left_knee"):
        Skeleton(joints)


@pytest.mark.parametrize("joints", [np.ones((21, 3)), np.full((22, 3), np.nan)])
def test_missing_or_nan_joints_are_refused(joints):
    with pytest.raises(SurefootError, match="22 finite"):
        Skeleton(joints)
