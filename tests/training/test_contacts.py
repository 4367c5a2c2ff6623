import numpy as np
import pytest

from surefoot.core.runs import find_runs
from surefoot.core.scene.body import Body
from surefoot.restore.contacts.features import compute_contact_features
from surefoot.restore.contacts.network import REACH, forward, pad_features
from surefoot.restore.contacts.parts import FEET, OTHER_PARTS
from surefoot.training.augmentation.acrobatics import add_flip, add_roll
from surefoot.training.augmentation.capture_errors import add_capture_errors
from surefoot.training.contacts.dataset import WINDOW, draw_examples
from surefoot.training.data.contact_labels import label_contacts, label_flight
from surefoot.training.data.corpus import CorpusClip


def test_labels_find_the_jump_and_the_planted_feet(performed):
    flight = label_flight(performed)
    ((take_off, landing),) = find_runs(flight)
    assert abs(take_off - 101) <= 1 and abs(landing - 114) <= 1
    body = Body(performed.skeleton)
    on_floor = body.heights(body.points(performed))[:, body.foot_points].min(2) < 0.003
    assert ((label_contacts(performed, flight)[:, FEET] > 0.5) == on_floor).mean() > 0.92


def test_a_flip_turns_over_in_the_air_and_a_roll_on_the_floor(performed):
    flip, roll = (tumble(performed, 100, 114, np.random.default_rng(2)) for tumble in (add_flip, add_roll))
    upside_down = [motion.rotations[:, 0, 2, 1] < -0.5 for motion in (flip, roll)]
    assert upside_down[0].any() and label_flight(flip)[upside_down[0]].all()
    assert label_contacts(roll, label_flight(roll))[upside_down[1]][:, OTHER_PARTS].max() > 0.5


def test_degrading_makes_the_floor_wander(performed):
    random, flight = np.random.default_rng(0), label_flight(performed)
    body = Body(performed.skeleton)
    lowest = [
        body.heights(body.points(add_capture_errors(performed, flight, random))).min(1)[~flight] for _ in range(9)
    ]
    assert np.median(np.ptp(lowest, axis=1)) > 0.1


def test_examples_have_context_around_their_labels_even_from_a_short_clip(performed):
    examples = draw_examples([CorpusClip("jump", performed[85:130])], np.random.default_rng(0))
    for example in (next(examples) for _ in range(30)):
        assert len(example.whole) == len(example.parts) == WINDOW + 2 * REACH
        assert len(example.contact) == len(example.flight) == WINDOW
        assert all(np.isfinite(values).all() for values in example)


def test_the_recipe_writes_weights_that_numpy_runs_and_that_have_learned(performed, tmp_path):
    pytest.importorskip("torch")
    from surefoot.training.contacts.__main__ import train

    train([CorpusClip("a_1", performed), CorpusClip("cmu_02_1", performed)], tmp_path / "out.npz", steps=40, seed=0)
    with np.load(tmp_path / "out.npz") as weights:
        contact, _ = forward(dict(weights), *map(pad_features, compute_contact_features(performed)))
    assert ((contact > 0) == (label_contacts(performed, label_flight(performed)) > 0.5)).mean() > 0.9
