import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.scene.colliders import Collider, make_box_mesh
from surefoot.core.scene.description import Character, Push, Scene
from tests.clips import held_pose

VERTICES, TRIANGLES = make_box_mesh((1, 1, 1))


def test_events_compare_by_value_however_they_were_given():
    assert Push(np.int64(3), "head", np.array([1, 0, 0], np.float32)) == Push(3.0, "head", [1, 0, 0])
    clip = held_pose()
    assert Character(clip, joint_stiffness={"neck": 0}) == Character(clip) != Character(held_pose())


@pytest.mark.parametrize(
    ("make", "told"),
    [
        (lambda: Scene([]), "no character"),
        (lambda: Scene([Character(held_pose())], [Push(0, "head", (1, 0, 0), character=1)]), r"pushes\[0\].character"),
        (lambda: Scene([Character(held_pose(fps=fps)) for fps in (30, 24)]), "24 fps"),
        (lambda: Character(held_pose(3)), "3 frames"),
        (lambda: Collider(VERTICES * np.nan, TRIANGLES, name="Rock"), "vertices of 'Rock'"),
        (lambda: Collider(VERTICES, TRIANGLES + 1), "from 0 to 7"),
        (lambda: Collider(VERTICES, TRIANGLES[:0]), "there are none"),
        (lambda: Collider(VERTICES, TRIANGLES, np.diag([2.0, 1, 1, 1])[None]), "scale"),
        (lambda: Collider(VERTICES, TRIANGLES, np.diag([-1.0, 1, 1, 1])[None]), "scale"),
        (
            lambda: Scene([Character(held_pose())], colliders=[Collider(VERTICES, TRIANGLES.repeat(5000, 0))] * 2),
            "120,000",
        ),
    ],
)
def test_what_cannot_be_simulated_is_refused(make, told):
    with pytest.raises(SurefootError, match=told):
        make()
