"""The training loop of every supervised recipe: optimiser, schedule, checkpoints, logging and saving."""

import io
import pickle
import time
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch

from ..core.errors import SurefootError
from ..core.files import write_atomically
from ..core.nn import Weights
from .command import Seed, StartFrom, Steps
from .muon import Muon

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class LoopConfig:
    """What the loop reads. A recipe's config extends it, and overrides the defaults that differ."""

    steps: Steps = 1000
    seed: Seed = 0
    learning_rate: float = 1e-3
    """At the schedule's peak."""
    optimiser: Literal["adamw", "muon"] = "adamw"
    """AdamW follows a one-cycle schedule. Muon's rate rises linearly, holds, and falls linearly to zero."""
    weight_decay: float = 0.01
    """With Muon, only matrices decay."""
    warm_up_share: float = 0.05
    """The share of the steps in which the learning rate rises."""
    decay_share: float = 0.6
    """The share of the steps in which Muon's learning rate falls."""
    max_gradient_norm: float = 1.0
    checkpoint_steps: int = 500
    """Steps from one checkpoint, and one line of the log, to the next."""
    start_from: StartFrom = ""


@dataclass(frozen=True)
class MuonLoopConfig(LoopConfig):
    """The loop's defaults for the contact network and the repair stage's three."""

    optimiser: Literal["adamw", "muon"] = "muon"
    weight_decay: float = 0.1
    warm_up_share: float = 0.02


def seed_generators(seed: int) -> np.random.Generator:
    """Seed torch's global generator, and return numpy's for the same seed."""
    torch.manual_seed(seed)
    return np.random.default_rng(seed)


def train(
    weights: Weights,
    compute_loss: Callable[[], Any],
    config: LoopConfig,
    out: Path,
    evaluate: Callable[[Arrays], str] | None = None,
    training_only: tuple[str, ...] = (),
) -> Arrays:
    """Minimise `compute_loss` over the `weights` that require gradients, and return them as `out` holds them.

    `compute_loss` draws its own batch. Every checkpoint writes `out`, and logs what `evaluate` says of the weights just
    written. Weights whose names start with one of `training_only` are left out of that file.

    An interrupted run leaves a checkpoint beside `out`, and a call with the same `config` resumes from it. The random
    generators are not in the checkpoint, so a resumed run draws its batches from the seed again.
    """
    parameters = [tensor for tensor in weights.values() if tensor.requires_grad]
    optimisers, schedules = _make_optimisers(parameters, config)
    stateful = [*optimisers, *schedules]
    if config.start_from:
        _load_start(Path(config.start_from), weights)
    steps_done = _resume(out, config, weights, stateful)
    started = time.monotonic()
    for step in range(steps_done + 1, config.steps + 1):
        for optimiser in optimisers:
            optimiser.zero_grad()
        loss = compute_loss()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, config.max_gradient_norm)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        if step % config.checkpoint_steps == 0 or step == config.steps:
            shipped = {name: tensor for name, tensor in weights.items() if not name.startswith(training_only)}
            saved = save_weights({name: tensor.detach().cpu().numpy() for name, tensor in shipped.items()}, out)
            if step < config.steps:
                states = [each.state_dict() for each in stateful]
                save_checkpoint({"config": asdict(config), "step": step, "weights": weights, "states": states}, out)
            else:
                locate_checkpoint(out).unlink(missing_ok=True)
            with torch.no_grad():
                held_out = f"; held out: {evaluate(saved)}" if evaluate else ""
            print(f"step {step}, {time.monotonic() - started:.0f} s, loss {loss.item():.4f}{held_out}", flush=True)
    return saved


def save_weights(arrays: Mapping[str, np.ndarray], out: Path) -> Arrays:
    """Write `arrays` in half precision, and return them as `load_weights` would read them back."""
    halves = {name: values.astype(np.float16) for name, values in arrays.items()}
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **halves)
    write_atomically(out, file.getvalue())
    return {name: values.astype(np.float32) for name, values in halves.items()}


def locate_checkpoint(out: Path) -> Path:
    return out.with_suffix(".checkpoint")


def save_checkpoint(state: dict[str, Any], out: Path) -> None:
    file = io.BytesIO()
    torch.save(state, file)
    write_atomically(locate_checkpoint(out), file.getvalue())


def load_checkpoint(out: Path, keys: set[str]) -> dict[str, Any] | None:
    """The checkpoint beside `out`, which must have these `keys`, or None if there is none."""
    path = locate_checkpoint(out)
    if not path.exists():
        return None
    try:
        state = torch.load(path, "cpu", weights_only=True) if zipfile.is_zipfile(path) else None
    except (RuntimeError, pickle.UnpicklingError):
        state = None
    if not isinstance(state, dict) or set(state) != keys:
        raise SurefootError(f"{path} is not a checkpoint of this recipe. Delete it, or give another output file.")
    return state


def _load_start(path: Path, weights: Weights) -> None:
    """Copy an earlier run's layers into `weights`. A layer that the file lacks keeps its initial values."""
    if not zipfile.is_zipfile(path):
        raise SurefootError(f"{path} is not a file of weights. Give a model's .npz to start from.")
    with np.load(path) as file:
        shared = {name: torch.from_numpy(file[name]) for name in weights if name in file}
    if not shared or any(tensor.shape != weights[name].shape for name, tensor in shared.items()):
        raise SurefootError(f"{path} holds another network's weights. Start from a file that this recipe wrote.")
    for name, tensor in shared.items():
        weights[name].data.copy_(tensor)


def _resume(out: Path, config: LoopConfig, weights: Weights, stateful: list[Any]) -> int:
    """Load the checkpoint, if there is one, into `weights` and `stateful`. Returns the steps already taken."""
    checkpoint = load_checkpoint(out, {"config", "step", "weights", "states"})
    if checkpoint is None:
        return 0
    if checkpoint["config"] != asdict(config):
        raise SurefootError(
            f"{locate_checkpoint(out)} is from a run with other settings. Give that run's flags to resume it, or "
            "delete the file to start again."
        )
    for name, tensor in weights.items():
        tensor.data.copy_(checkpoint["weights"][name])
    for owner, state in zip(stateful, checkpoint["states"], strict=True):
        owner.load_state_dict(state)
    return checkpoint["step"]


def _make_optimisers(parameters: list[Any], config: LoopConfig) -> tuple[list[Any], list[Any]]:
    """The optimisers, and a learning-rate schedule for each."""
    rate, steps = config.learning_rate, config.steps
    if config.optimiser == "adamw":
        adamw = torch.optim.AdamW(parameters, weight_decay=config.weight_decay, fused=True)
        # OneCycleLR divides by zero if the warm-up is exactly one step long.
        warm_up_share = 0.0 if config.warm_up_share * steps == 1 else config.warm_up_share
        return [adamw], [torch.optim.lr_scheduler.OneCycleLR(adamw, rate, steps, pct_start=warm_up_share)]

    def scale_rate(steps_done: int) -> float:
        rising = (steps_done + 1) / steps / config.warm_up_share if config.warm_up_share else 1
        falling = (1 - steps_done / steps) / config.decay_share if config.decay_share else 1
        return min(rising, 1, falling)

    optimisers = [
        Muon([each for each in parameters if each.ndim == 2], rate, config.weight_decay),
        torch.optim.AdamW([each for each in parameters if each.ndim != 2], rate, weight_decay=0),
    ]
    return optimisers, [torch.optim.lr_scheduler.LambdaLR(each, scale_rate) for each in optimisers]
