from itertools import groupby

import numpy as np
import pytest

from surefoot.core.drop.integrator import Integrator
from surefoot.core.drop.settings import DEFAULT_SETTINGS
from tests.clips import held_pose
from tests.drop_scenes import pushed, standing


def list_behaviours(scene, steps):
    integrator = Integrator(scene, DEFAULT_SETTINGS)
    state, names = integrator.first_state, []
    for step in range(steps):
        state = integrator.step(state, step)
        names.append(type(state.characters[0].behaviour).__name__)
    return [name for name, _ in groupby(names)]


@pytest.mark.parametrize(
    ("newtons", "settings", "steps", "expected"),
    [
        (200, {}, 290, ["Playing", "Balancing", "Returning", "Playing"]),
        (2000, {}, 240, ["Playing", "Balancing", "Falling", "Rising", "Balancing"]),
        (5, {}, 90, ["Playing", "Following", "Playing"]),
        (30, {"strength": 0, "gets_up": False}, 200, ["Playing", "Falling", "Resting"]),
    ],
    ids=["a shove", "a blow", "a breath", "a rag doll"],
)
def test_behaviours_follow_each_other(newtons, settings, steps, expected):
    assert list_behaviours(pushed(standing(), (newtons, 0, 0), **settings), steps) == expected


def test_a_clip_that_lies_down_is_not_balanced_but_returned_to():
    behaviours = list_behaviours(pushed(held_pose(120, pelvis=np.eye(3)), (200, 0, 0)), 100)
    assert behaviours == ["Playing", "Following", "Playing"]
