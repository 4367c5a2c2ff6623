import numpy as np
import pytest

from surefoot.core.scene.body import GRAVITY, Body
from surefoot.restore.contacts.parts import FEET, HANDS, SEAT, list_part_points
from surefoot.training.augmentation import supports
from surefoot.training.augmentation.acrobatics import add_ledge, locate_centre_of_mass
from surefoot.training.data.contact_labels import label_on_floor
from surefoot.training.data.support_labels import BACK
from tests.clips import held_pose


def draw_poses(pose):
    return [pose(held_pose(60), np.random.default_rng(seed)) for seed in range(12)]


def locate(motion, parts):
    body = Body(motion.skeleton)
    return body.points(motion)[:, list_part_points(body)[list(parts)]].mean(2)


def test_what_a_hanging_body_bears_on_stays_put():
    on_hands = 0
    for motion, contact, flight in draw_poses(supports.pose_hanging):
        bearing = [part for part in FEET + HANDS if contact[0, part]]
        assert np.ptp(locate(motion, bearing).mean(1), axis=0).max() < 1e-6 and not flight.any()
        on_hands += set(bearing) <= set(HANDS)
    assert 6 <= on_hands < 12


def test_a_leaning_body_has_its_weight_beyond_its_feet_on_the_wall_s_side():
    for motion, contact, _ in draw_poses(supports.pose_leaning):
        behind = (locate_centre_of_mass(motion) - locate(motion, FEET).mean(1))[:, 1].mean()
        assert behind > 0.12 if contact[0, BACK] else behind < -0.12


def test_a_sitter_has_the_feet_ahead_of_the_seat():
    for motion, contact, _ in draw_poses(supports.pose_sitting):
        assert contact[:, SEAT].all() and (locate(motion, FEET) - locate(motion, [SEAT]))[..., 1].mean() < -0.05


@pytest.mark.parametrize(("pose", "rests"), [(supports.pose_lying, True), (supports.pose_swimming, False)])
def test_a_level_body_lies_still_or_swims(pose, rests):
    for motion, contact, flight in draw_poses(pose):
        assert abs(motion.rotations[:, 0, 2, 1]).max() < 0.5 and not flight.any()
        assert (
            (contact > 0.5).any() == rests == (np.ptp(locate(motion, HANDS) - motion.root[:, None], axis=0).max() < 0.2)
        )


def test_gliding_soles_move_and_stay_level_with_each_other():
    for motion, contact, _ in draw_poses(supports.pose_gliding):
        body = Body(motion.skeleton)
        soles = body.heights(body.points(motion))[:, body.foot_points].min(2)
        assert abs(soles[:, 0] - soles[:, 1]).max() < 0.05 and contact[:, FEET].all()
        assert np.ptp(locate(motion, FEET), axis=0).max() > 0.2


def test_a_jump_to_another_level_is_ballistic(performed):
    rises = []
    for seed in range(8):
        motion, source = add_ledge(performed, 100, 114, np.random.default_rng(seed))
        height = locate_centre_of_mass(motion)[(source >= 100) & (source <= 114), 2]
        np.testing.assert_allclose(np.diff(height, 2) * motion.fps**2, -GRAVITY, atol=1e-6)
        rises.append(motion.root[-1, 2] - performed.root[-1, 2])
    assert min(rises) < -0.3 and max(rises) > 0.1


def test_a_vault_s_hands_stay_put_and_end_the_flight(performed):
    motion, contact, flight = supports.add_vault(label_on_floor(performed), 100, 114, np.random.default_rng(0))
    hands = [hand for hand in HANDS if contact[107, hand] == 1]
    assert hands and not flight[104:111].any()
    assert np.ptp(locate(motion[105:110], hands).mean(1), axis=0).max() < 0.01
