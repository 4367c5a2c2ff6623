import numpy as np
import pytest

from surefoot.restore.repair.inbetweening.regeneration import load_unet, regenerate_spans
from surefoot.restore.repair.parts import PART_NAMES
from surefoot.restore.repair.settings import InbetweeningSettings


@pytest.fixture
def fresh_unet():
    """The engine caches its network, and no other test may get the one trained here."""
    load_unet.cache_clear()
    yield
    load_unet.cache_clear()


def test_the_recipe_trains_a_model_that_regenerates_a_span(
    run_recipe, corpus, use_model, fresh_unet, performed, tmp_path
):
    out = tmp_path / "inbetweener.npz"
    small = {"variants_per_clip": 1, "max_rendered_frames": 60, "checkpoint_spans": 2, "held_out_spans": 2}
    run_recipe("inbetweener", corpus, out, steps=1, batch_size=8, **small)
    weights = use_model(out)
    assert weights["leave.weight"].any() and weights["mask_basis"].any()
    hidden = np.zeros((len(performed), len(PART_NAMES)), bool)
    hidden[40:46] = True
    regenerated = regenerate_spans(
        performed, hidden, np.zeros(len(performed), int), {}, lambda done: None, InbetweeningSettings()
    )
    assert np.array_equal(load_unet().leave.weight.detach().cpu(), weights["leave.weight"])
    change = abs(regenerated.rotations - performed.rotations).max((1, 2, 3))
    assert 0 < change[40:46].max() < 0.5 and change[:30].max() < 1e-5
