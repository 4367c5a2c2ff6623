import numpy as np

from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.runs import find_runs
from surefoot.core.scene.body import Body
from surefoot.restore.contacts.parts import FEET, HANDS, OTHER_PARTS, SEAT
from surefoot.training.data.contact_labels import label_on_floor
from surefoot.training.data.support_labels import label_supports
from tests.clips import held_pose

UP = np.array([0, 0, 1.0])


def bend_legs(hips, knees):
    turns = {"hip": rotvec_to_matrix(np.array([-hips, 0, 0])), "knee": rotvec_to_matrix(np.array([knees, 0, 0]))}
    return held_pose(60, **{f"{side}_{joint}": turn for side in ("left", "right") for joint, turn in turns.items()})


def test_steps_and_a_jump_are_found_at_any_height(performed):
    raised, truth = label_supports(performed.shifted(1.3 * UP)), label_on_floor(performed)
    assert ((raised.contact[:, FEET] > 0.5) == (truth.contact[:, FEET] > 0.5)).mean() > 0.92
    assert not (raised.contact[:, OTHER_PARTS] > 0.5).any()
    ((take_off, landing),) = find_runs(raised.flight > 0.5)
    assert abs(take_off - 101) <= 1 and abs(landing - 114) <= 1


def test_a_seat_bears_only_if_the_feet_cannot():
    assert (label_supports(bend_legs(1.5, 1.5)).contact[2:-2, SEAT] == 1).all()
    squat = bend_legs(1.3, 2.3)
    assert (label_supports(squat).contact[:, SEAT] < 0.5).all()
    assert (label_supports(squat, sits=True).contact[2:-2, SEAT] == 1).all()


def test_a_body_that_swings_under_still_hands_hangs_from_them():
    arms = {f"{side}_shoulder": rotvec_to_matrix(sign * 1.5 * UP) for side, sign in (("left", 1), ("right", -1))}
    motion = held_pose(90, **arms)
    motion.rotations[:, 0] = (
        rotvec_to_matrix(np.outer(0.5 * np.sin(np.arange(90) / 10), [1, 0, 0])) @ motion.rotations[:, 0]
    )
    body = Body(motion.skeleton)
    hands = body.points(motion)[:, body.points_of("left_hand", "right_hand")].mean(1)
    labelled = label_supports(motion.shifted(2.6 * UP - hands))
    assert (labelled.contact[:, HANDS] == 1).mean() > 0.95
    assert not (labelled.contact[:, FEET] > 0.5).any() and not (labelled.flight > 0.5).any()


def test_feet_that_ride_a_board_bear_weight():
    labelled = label_supports(held_pose(60).shifted(np.outer(np.arange(60) / 30, [3, 0, 0]) + 0.1 * UP))
    assert (labelled.contact[:, FEET] == 1).all() and not labelled.flight.any()
