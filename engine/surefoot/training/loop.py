"""What the recipes of the small dense models share."""

import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

Weights = dict[str, Any]


def init_layers(stack: str, widths: Sequence[int]) -> Weights:
    """Random weights for `run_layers`; `widths` run from the input to the output."""
    weights = {}
    for index, (inputs, outputs) in enumerate(pairwise(widths)):
        weights[f"{stack}{index}.matrix"] = torch.randn(inputs, outputs) / inputs**0.5
        weights[f"{stack}{index}.bias"] = torch.zeros(outputs)
    return weights


def fit(weights: Weights, loss: Callable[[], Any], steps: int, learning_rate: float) -> None:
    """Lower `loss`, which draws its own batch and reads `weights`."""
    optimiser = torch.optim.AdamW([values.requires_grad_() for values in weights.values()], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, learning_rate, total_steps=steps, pct_start=0.05)
    for step in range(1, steps + 1):
        optimiser.zero_grad()
        value = loss()
        value.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        schedule.step()
        if step % max(steps // 10, 1) == 0:
            print(f"step {step}, {time.process_time():.0f} s, loss {value.item():.4f}", flush=True)


def save_weights(weights: Weights, out: Path) -> dict[str, np.ndarray]:
    """Write them in half precision, and return them as `load_weights` would."""
    arrays = {name: values.detach().numpy().astype(np.float16) for name, values in weights.items()}
    np.savez_compressed(out, allow_pickle=False, **arrays)
    return {name: values.astype(np.float32) for name, values in arrays.items()}
