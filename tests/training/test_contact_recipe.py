import numpy as np
import pytest

from surefoot.core.motion.body import Body
from surefoot.core.runs import runs
from surefoot.ptm.contacts.features import contact_features
from surefoot.ptm.contacts.network import REACH, forward, padded
from surefoot.ptm.contacts.parts import FEET, OTHER_PARTS
from surefoot.training.contact_examples import WINDOW, draw_examples
from surefoot.training.contact_labels import contact_labels, flight_frames
from surefoot.training.corpus import CorpusClip
from surefoot.training.degrade import degraded
from surefoot.training.tumbles import with_flip, with_roll


def test_labels_find_the_jump_and_the_planted_feet(performed):
    flight = flight_frames(performed)
    ((take_off, landing),) = runs(flight)
    assert abs(take_off - 101) <= 1 and abs(landing - 114) <= 1
    body = Body(performed.skeleton)
    on_floor = body.heights(body.points(performed))[:, body.foot_points].min(2) < 0.003
    assert ((contact_labels(performed, flight)[:, FEET] > 0.5) == on_floor).mean() > 0.92


def test_a_flip_turns_over_in_the_air_and_a_roll_on_the_floor(performed):
    flip, roll = (tumble(performed, 100, 114, np.random.default_rng(2)) for tumble in (with_flip, with_roll))
    upside_down = [motion.rotations[:, 0, 2, 1] < -0.5 for motion in (flip, roll)]
    assert upside_down[0].any() and flight_frames(flip)[upside_down[0]].all()
    assert contact_labels(roll, flight_frames(roll))[upside_down[1]][:, OTHER_PARTS].max() > 0.5


def test_degrading_makes_the_floor_wander(performed):
    random, flight = np.random.default_rng(0), flight_frames(performed)
    body = Body(performed.skeleton)
    lowest = [body.heights(body.points(degraded(performed, flight, random))).min(1)[~flight] for _ in range(9)]
    assert np.median(np.ptp(lowest, axis=1)) > 0.1


def test_examples_have_context_around_their_labels_even_from_a_short_clip(performed):
    examples = draw_examples([CorpusClip("jump", performed[85:130])], np.random.default_rng(0))
    for example in (next(examples) for _ in range(30)):
        assert len(example.whole) == len(example.parts) == WINDOW + 2 * REACH
        assert len(example.contact) == len(example.flight) == WINDOW
        assert all(np.isfinite(values).all() for values in example)


def test_the_recipe_writes_weights_that_numpy_runs_and_that_have_learned(performed, tmp_path):
    pytest.importorskip("torch")
    from surefoot.training.contacts import train

    train([CorpusClip("a_1", performed), CorpusClip("cmu_02_1", performed)], tmp_path / "out.npz", steps=40, seed=0)
    with np.load(tmp_path / "out.npz") as weights:
        contact, _ = forward(dict(weights), *map(padded, contact_features(performed)))
    assert ((contact > 0) == (contact_labels(performed, flight_frames(performed)) > 0.5)).mean() > 0.9
