import numpy as np
import pytest
import torch

from surefoot.core.nn import load_weights
from surefoot.training import detector, polisher
from surefoot.training.data.corpus import CorpusClip
from surefoot.training.inbetweener import recipe
from surefoot.training.module_fitting import fit_module


@pytest.fixture
def clips(performed):
    return [CorpusClip("cmu_01_01", performed), CorpusClip("cmu_02_01", performed[:100])]


def shapes(weights):
    return {name: values.shape for name, values in weights.items()}


@pytest.mark.parametrize(("module", "name"), [(detector, "flaws"), (polisher, "polish")])
def test_a_small_recipe_makes_weights_like_the_shipped_ones(clips, tmp_path, module, name):
    module.train(clips, tmp_path / "out.npz", steps=1, seed=0)
    weights = np.load(tmp_path / "out.npz")
    assert shapes(weights) == shapes(load_weights(name)) and weights["leave.matrix"].any()


def test_the_in_betweeners_recipe_does_too(clips, tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "BATCH", 8)
    monkeypatch.setattr(recipe, "CHECKED_SPANS", 4)
    random = np.random.default_rng(0)
    recipe.train(recipe.build_dataset(clips * 2, random), tmp_path / "out.npz", 1, random)
    weights = np.load(tmp_path / "out.npz")
    assert shapes(weights) == shapes(load_weights("inbetweener")) and weights["leave.weight"].any()


def test_fitting_learns_and_resumes_where_it_was_stopped(tmp_path):
    def fitted(out, stop_at=None):
        torch.manual_seed(0)
        module, calls = torch.nn.Linear(4, 4), []

        def loss():
            calls.append(((module(torch.eye(4)) - torch.eye(4)) ** 2).mean())
            if len(calls) == stop_at:
                raise KeyboardInterrupt
            return calls[-1]

        fit_module(module, loss, str, 100, 0.1, out)
        return [float(value.detach()) for value in calls]

    whole = fitted(tmp_path / "whole.npz")
    with pytest.raises(KeyboardInterrupt):
        fitted(tmp_path / "cut.npz", stop_at=45)
    assert fitted(tmp_path / "cut.npz") == pytest.approx(whole[40:])
    assert whole[-1] < whole[0] / 20
