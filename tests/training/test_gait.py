import numpy as np
import pytest

from surefoot.core.drop.character.particles import ANKLES
from surefoot.core.drop.planning.gait import GaitModel, GaitState
from surefoot.core.scene.body import Body


def test_the_recipe_fits_a_gait_that_drop_walks_with(run_recipe, corpus, cache, use_model, performed, tmp_path):
    out = tmp_path / "gait.npz"
    run_recipe("gait", corpus, cache, out, run_speed=1.1, bandwidth=2)  # the fast walk stands in for running
    assert (cache / "cmu_02_01.npz").is_file()
    assert 1.1 / 1.6 < use_model(out)["seconds"][1] < 1.1, "between the strides of the corpus's fast and slow walks"
    gait, leads = GaitModel(Body(performed.skeleton)), []
    for phase in (0, 0.5):
        goal, _ = gait.compute_goal(GaitState(speed=0.8, phase=phase, heading=0, cruise_speed=0))
        leads.append(np.subtract(*goal.positions[ANKLES, 0]))
    assert leads[0] > 0.2 and leads[1] < -0.2, "the left foot lands ahead, and half a stride later the right one"


def test_a_corpus_without_running_is_refused(run_recipe, corpus, cache, tmp_path):
    with pytest.raises(SystemExit, match="no straight running strides"):
        run_recipe("gait", corpus, cache, tmp_path / "gait.npz")
    assert not (tmp_path / "gait.npz").exists()
