"""A tiny corpus made from the project's own sample clip, and the means to train on it and use the result."""

import runpy
import sys
import warnings

import numpy as np
import pytest

import surefoot
from surefoot.core import nn
from surefoot.core.motion.resampling import sample_motion
from tools.sample_clip import make_sample_clip


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A folder with an INDEX.tsv. Performers cmu_02 and cmu_140 are held out."""
    clip = make_sample_clip(10)  # two rounds of standing, walking and jumping
    rise = sample_motion(clip, np.arange(120, 145, 0.25), clip.fps)  # slowly up from the crouch of a landing
    clips = {
        "cmu_01_01": (clip, "walk"),
        "cmu_01_02": (sample_motion(clip, np.arange(0, 240, 1.6), clip.fps), "walk, fast"),
        "cmu_02_01": (clip[:90], "walk"),
        "cmu_139_16": (rise, "get up"),
        "cmu_139_17": (rise[4:], "get up"),
        "cmu_140_01": (rise[2:], "get up"),
    }
    folder, rows = tmp_path_factory.mktemp("corpus"), ["clip\tprops\tdescription"]
    for name, (motion, description) in clips.items():
        surefoot.save(motion, folder / f"{name}.npz")
        rows.append(f"{name}\t0\t{description}")
    (folder / "INDEX.tsv").write_text("\n".join(rows), encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def cache(corpus, tmp_path_factory):
    """The sample clip is already physical, so the two long walks stand in for their restored selves.

    The short one is left for the first recipe that needs it to restore.
    """
    folder = tmp_path_factory.mktemp("cache")
    for name in ("cmu_01_01.npz", "cmu_01_02.npz"):
        (folder / name).write_bytes((corpus / name).read_bytes())
    return folder


@pytest.fixture
def run_recipe(monkeypatch):
    """Run `python -m surefoot.training.RECIPE ARGUMENTS --FLAG VALUE ...` in this process. Errors raise SystemExit."""

    def run(recipe, *arguments, **flags):
        module = f"surefoot.training.{recipe}"
        options = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        monkeypatch.setattr(sys, "argv", [module, *map(str, arguments), *options])
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*found in sys.modules")  # another test has imported the recipe
                runpy.run_module(module, run_name="__main__")
        except SystemExit as stop:
            if stop.code:
                raise

    return run


@pytest.fixture
def use_model(monkeypatch, tmp_path):
    """Make the engine load the given NAME.npz in place of the shipped one, whose arrays it must match in shape."""

    def use(path):
        shipped, folder = nn.load_weights(path.stem), tmp_path / "models"
        folder.mkdir()
        for file in [*nn.MODELS.glob("*.npz"), path]:
            (folder / file.name).write_bytes(file.read_bytes())
        monkeypatch.setattr(nn, "MODELS", folder)
        nn.load_weights.cache_clear()
        trained = nn.load_weights(path.stem)
        assert {name: each.shape for name, each in trained.items()} == {
            name: each.shape for name, each in shipped.items()
        }
        assert all(np.isfinite(each).all() for each in trained.values())
        return trained

    yield use
    nn.load_weights.cache_clear()
