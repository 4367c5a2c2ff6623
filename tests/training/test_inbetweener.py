import numpy as np

from surefoot.restore.repair.inbetweening.regeneration import regenerate_spans
from surefoot.restore.repair.parts import PART_NAMES
from surefoot.restore.repair.settings import InbetweeningSettings


def test_the_recipe_trains_a_model_that_regenerates_a_span(run_recipe, corpus, use_model, performed, tmp_path):
    out = tmp_path / "inbetweener.npz"
    small = dict.fromkeys(("variants_per_clip", "checkpoint_spans", "held_out_spans", "filmed_spans", "error_spans"), 1)
    run_recipe("inbetweener", corpus, out, steps=1, batch_size=8, **small)
    weights = use_model(out)
    assert weights["leave.matrix"].any() and weights["error_factor"].any()
    hidden = np.zeros((len(performed), len(PART_NAMES)), bool)
    hidden[40:46] = True
    regenerated = regenerate_spans(
        weights, performed, hidden, np.zeros(len(performed), int), lambda done: None, InbetweeningSettings()
    )
    change = abs(regenerated.rotations - performed.rotations).max((1, 2, 3))
    assert 0 < change[40:46].max() < 0.5 and change[:30].max() < 1e-5
