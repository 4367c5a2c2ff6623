import numpy as np

from surefoot.restore.contacts.parts import OTHER_PARTS
from surefoot.training.augmentation.acrobatics import add_flip, add_roll
from surefoot.training.data.contact_labels import label_contacts, label_flight


def test_a_flip_turns_over_in_the_air_and_a_roll_on_the_floor(performed):
    flip, roll = (add_move(performed, 100, 114, np.random.default_rng(2)) for add_move in (add_flip, add_roll))
    upside_down = [motion.rotations[:, 0, 2, 1] < -0.5 for motion in (flip, roll)]
    assert upside_down[0].any() and label_flight(flip)[upside_down[0]].all()
    assert label_contacts(roll, label_flight(roll))[upside_down[1]][:, OTHER_PARTS].max() > 0.5
