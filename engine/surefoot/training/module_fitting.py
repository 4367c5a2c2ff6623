"""What the recipes of the repair's networks share: Muon and AdamW, on the best device, from a checkpoint."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from .loop import save_weights
from .muon import Muon

CHECKPOINTS = 10
WARM_UP, COOL_DOWN = 0.02, 0.6
"""Shares of the steps."""


def fit_module(
    module: Any, loss: Callable[[], Any], figures: Callable[[], object], steps: int, learning_rate: float, out: Path
) -> None:
    """Lower `loss`, which draws its own batch. Writes `out` as it goes, and resumes from the checkpoint beside it."""
    matrices, others = ([values for values in module.parameters() if (values.ndim == 2) == wanted] for wanted in (1, 0))
    optimisers = [Muon(matrices, learning_rate), torch.optim.AdamW(others, learning_rate, weight_decay=0)]
    checkpoint, done = out.with_suffix(".checkpoint"), 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint, weights_only=True)
        for owner, state in zip([module, *optimisers], states, strict=True):
            owner.load_state_dict(state)
    for step in range(done + 1, steps + 1):
        module.zero_grad()
        value = loss()
        value.backward()
        torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0)
        share = min(step / steps / WARM_UP, 1, (1 - (step - 1) / steps) / COOL_DOWN)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate * share
            optimiser.step()
        if step % max(steps // CHECKPOINTS, 1) == 0 or step == steps:
            torch.save([step, *(owner.state_dict() for owner in [module, *optimisers])], checkpoint)
            save_weights({name: values.cpu() for name, values in module.state_dict().items()}, out)
            print(f"step {step}, {time.process_time():.0f} s, loss {value.item():.4f}: {figures()}", flush=True)
    checkpoint.unlink()
