from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.motion.limits import check_limits
from surefoot.core.motion.skeleton import Skeleton
from tests.clips import held_pose


def test_a_third_of_a_second_is_the_shortest_clip():
    check_limits(held_pose(10))
    with pytest.raises(SurefootError, match="at least 10"):
        check_limits(held_pose(9))


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"fps": 1}, "true rate"),
        ({"fps": 1000}, "true rate"),
        ({"skeleton": Skeleton(100 * Skeleton.mean().joints)}, "Scale it to metres"),
        ({"root": np.outer(np.arange(30), [4.0, 0, 0])}, "Scale its path"),
    ],
)
def test_wrong_units_are_told(change, advice):
    with pytest.raises(SurefootError, match=advice):
        check_limits(replace(held_pose(), **change))


def test_more_than_an_hour_is_refused():
    frames, pose = 36_001, held_pose(1, fps=10)
    long = replace(pose, rotations=np.broadcast_to(pose.rotations, (frames, 22, 3, 3)), root=np.zeros((frames, 3)))
    with pytest.raises(SurefootError, match="at most 36000"):
        check_limits(long)
