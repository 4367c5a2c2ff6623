import numpy as np

from surefoot.restore.contacts.network import REACH, predict_contacts
from surefoot.training.contacts.config import ContactNetworkConfig
from surefoot.training.contacts.dataset import draw_examples
from surefoot.training.data.contact_labels import label_contacts, label_flight


def test_examples_have_context_around_their_labels_even_from_a_short_clip(performed):
    config = ContactNetworkConfig()
    examples = draw_examples([performed[85:130]], config, np.random.default_rng(0))
    for example in (next(examples) for _ in range(30)):
        assert len(example.whole) == len(example.parts) == config.window_frames + 2 * REACH
        assert len(example.contact) == len(example.flight) == config.window_frames
        assert all(np.isfinite(values).all() for values in example)


def test_a_corpus_without_a_jump_gives_examples(performed):
    config = ContactNetworkConfig(acrobatics_share=1)
    assert not next(draw_examples([performed[:80]], config, np.random.default_rng(0))).flight.any()


def test_the_recipe_learns_the_contacts_that_restore_then_predicts(run_recipe, corpus, use_model, performed, tmp_path):
    out = tmp_path / "contacts.npz"
    run_recipe("contacts", corpus, out, steps=30, batch_size=4, new_examples_per_step=1, held_out_examples=4)
    use_model(out)
    labels = label_contacts(performed, label_flight(performed))
    assert ((predict_contacts(performed).contact > 0.5) == (labels > 0.5)).mean() > 0.9
