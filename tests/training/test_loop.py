from dataclasses import replace

import numpy as np
import pytest
import torch

from surefoot.core.errors import SurefootError
from surefoot.training.loop import LoopConfig, MuonLoopConfig, train

SETTINGS = {"steps": 100, "learning_rate": 0.1, "checkpoint_steps": 10}


def fit_identity(config, out, interrupt_at=None, **options):
    """Returns the loss at each step."""
    torch.manual_seed(0)
    module, losses = torch.nn.Linear(4, 4), []

    def compute_loss():
        losses.append(((module(torch.eye(4)) - torch.eye(4)) ** 2).mean())
        if len(losses) == interrupt_at:
            raise KeyboardInterrupt
        return losses[-1]

    train(module.state_dict(keep_vars=True), compute_loss, config, out, **options)
    return [float(loss.detach()) for loss in losses]


@pytest.mark.parametrize("config", [LoopConfig(**SETTINGS), MuonLoopConfig(**SETTINGS)], ids=["adamw", "muon"])
def test_training_learns_and_resumes_from_its_last_checkpoint(tmp_path, config):
    whole = fit_identity(config, tmp_path / "whole.npz")
    with pytest.raises(KeyboardInterrupt):
        fit_identity(config, tmp_path / "cut.npz", interrupt_at=45)
    assert fit_identity(config, tmp_path / "cut.npz") == pytest.approx(whole[40:])
    assert whole[-1] < whole[0] / 20
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut.npz", "whole.npz"]


def test_a_checkpoint_of_other_settings_or_another_kind_is_refused(tmp_path):
    config, out = LoopConfig(**SETTINGS), tmp_path / "out.npz"
    with pytest.raises(KeyboardInterrupt):
        fit_identity(config, out, interrupt_at=15)
    with pytest.raises(SurefootError, match="other settings"):
        fit_identity(replace(config, seed=1), out)
    out.with_suffix(".checkpoint").write_bytes(b"something else")
    with pytest.raises(SurefootError, match="not a checkpoint"):
        fit_identity(config, out)


def test_the_file_holds_half_precision_and_no_training_only_weights(tmp_path, capsys):
    config = LoopConfig(steps=20)  # its warm-up is exactly one step
    fit_identity(config, tmp_path / "out.npz", evaluate=lambda saved: " ".join(saved), training_only=("bias",))
    with np.load(tmp_path / "out.npz") as file:
        assert {name: array.dtype for name, array in file.items()} == {"weight": np.float16}
    assert capsys.readouterr().out.endswith("held out: weight\n")


def test_a_run_starts_from_earlier_weights_and_refuses_those_of_another_network(tmp_path):
    config, start = LoopConfig(**SETTINGS), tmp_path / "first.npz"
    first = fit_identity(config, start)
    further = replace(config, start_from=str(start), steps=2)
    assert fit_identity(further, tmp_path / "second.npz")[0] < first[0] / 20
    np.savez(start, weight=np.zeros((3, 3)))
    with pytest.raises(SurefootError, match="another network"):
        fit_identity(further, tmp_path / "second.npz")
