from itertools import islice

import numpy as np

import surefoot
from surefoot.core import nn
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.restore.contacts.network import REACH, predict_contacts
from surefoot.restore.contacts.parts import FEET, HEELS
from surefoot.training.contacts.clips import label_clip, read_contact_clips
from surefoot.training.contacts.config import ContactNetworkConfig
from surefoot.training.contacts.dataset import ExampleMaker
from surefoot.training.data.contact_labels import label_contacts, label_flight
from surefoot.training.data.corpus import CorpusClip


def make_maker(motion, **config):
    return ExampleMaker(label_clip(CorpusClip("a", motion)), ContactNetworkConfig(**config), np.random.default_rng(0))


def test_examples_have_context_around_their_labels_even_from_a_short_clip(performed):
    maker = make_maker(performed[85:130])
    for example in islice(maker.mix(), 30):
        assert len(example.whole) == len(example.parts) == maker.config.window_frames + 2 * REACH
        assert len(example.contact) == len(example.flight) == maker.config.window_frames
        assert np.isfinite(example.whole).all() and np.isfinite(example.parts).all()
        assert np.isfinite(example.flight).any()


def test_a_corpus_without_a_jump_gives_examples(performed):
    assert not (next(make_maker(performed[:80], acrobatics_share=1).mix()).flight > 0).any()


def test_some_examples_end_in_mid_flight(performed):
    def count_cut_flights(share):
        maker = make_maker(performed, cut_share=share, slowed_share=0)
        flights = [maker.make("ledge").flight for _ in range(20)]
        return sum(((each[:-1] > 0.5) & np.isnan(each[1:])).any() for each in flights)

    assert count_cut_flights(0) == 0 and count_cut_flights(1) >= 3


def test_a_jump_in_slow_motion_has_no_contacts_and_no_flight(performed):
    maker = make_maker(performed, slowed_share=1)
    examples = [maker.make("ledge") for _ in range(8)]
    assert not any((each.flight > 0).any() for each in examples)
    assert any((each.contact == 0).all(1).sum() > 20 for each in examples)


def test_a_rough_clip_is_grounded_and_cut_at_its_glitch(performed):
    glitch = np.outer(np.arange(len(performed)) == 60, [0.4, 0, 0])
    clips = label_clip(CorpusClip("a", performed.shifted(glitch + np.array([0, 0, 0.15])), "walk [Daz skeleton]"))
    assert [(clip.setting, clip.rough) for clip in clips] == [("floor", True)] * 2
    assert np.isnan(clips[0].labelled.contact[:, HEELS]).all() and clips[1].labelled.flight.any()


def test_the_motion_and_its_description_choose_the_rule(performed):
    (raised,) = label_clip(CorpusClip("a", performed.shifted(np.array([0, 0, 1.0]))))
    assert raised.setting == "props"
    prone = performed.turned(rotvec_to_matrix(np.array([1.5, 0, 0])))
    (swimmer,) = label_clip(CorpusClip("a", prone, "Breast Stroke", props=True))
    assert swimmer.setting == "water" and not swimmer.labelled.contact.any() and not swimmer.labelled.flight.any()
    (mime,) = label_clip(CorpusClip("a", performed, "swimming", props=True))
    assert (mime.labelled.contact[:, FEET] > 0.5).any()
    lifted = performed[:80].shifted(np.outer(np.arange(80) / 30 + 1, [0, 0, 1]))
    assert label_clip(CorpusClip("a", lifted, props=True)) == []


def test_indexed_folders_in_the_corpus_are_read_too(performed, tmp_path):
    for folder, name in ((tmp_path, "cmu_01_01"), (tmp_path / "more", "cmu_13_01")):
        surefoot.save(performed[:40], folder / f"{name}.npz")
        (folder / "INDEX.tsv").write_text(f"clip\tprops\n{name}\t{int(folder != tmp_path)}\n")
    assert [(clip.setting, clip.held_out) for clip in read_contact_clips(tmp_path)] == [
        ("floor", False),
        ("props", True),
    ]


def test_the_recipe_learns_the_contacts_that_restore_then_predicts(run_recipe, corpus, use_model, performed, tmp_path):
    out = tmp_path / "contacts.npz"
    small = {"batch_size": 4, "new_examples_per_step": 1, "held_out_examples": 4}
    run_recipe("contacts", corpus, out, "--fresh", steps=30, learning_rate=0.005, **small)
    use_model(out)
    labels = label_contacts(performed, label_flight(performed))
    assert ((predict_contacts(performed).contact > 0.5) == (labels > 0.5)).mean() > 0.9


def test_the_recipe_starts_from_the_shipped_weights(run_recipe, corpus, use_model, tmp_path):
    shipped, out = nn.load_weights("contacts")["whole.matrix"], tmp_path / "contacts.npz"
    run_recipe("contacts", corpus, out, steps=1, batch_size=1, held_out_examples=1)
    assert 0 < abs(use_model(out)["whole.matrix"] - shipped).max() < 0.01
