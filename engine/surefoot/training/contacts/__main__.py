"""The recipe for models/contacts.npz: `python -m surefoot.training.contacts CORPUS OUT.npz`."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer

from ...restore.contacts.network import DILATIONS, PART_DILATIONS, forward
from ...restore.contacts.parts import FEET, OTHER_PARTS
from ..data.corpus import CorpusClip, read_corpus
from .dataset import ContactExample, draw_examples

BODY_WIDTH, PART_WIDTH = 112, 24
BATCH = 24
POOL = 6000
"""Examples kept at a time. Making one costs more than learning from it, so each is used several times."""
FRESH_PER_STEP = 4
LEARNING_RATE = 3e-3
DROPOUT = 0.08
CHECKPOINT_STEPS = 500


def _initial_weights(example: ContactExample) -> dict[str, Any]:
    _, parts, part_features = example.parts.shape
    shapes = {
        "whole": (example.whole.shape[1], BODY_WIDTH),
        "all_parts": (parts * part_features, BODY_WIDTH),
        "part": (part_features, PART_WIDTH),
        "context": (BODY_WIDTH, parts * PART_WIDTH),
        "contact": (PART_WIDTH, 1),
        "flight": (BODY_WIDTH, 1),
    }
    for stack, width, dilations in (("body", BODY_WIDTH, DILATIONS), ("part", PART_WIDTH, PART_DILATIONS)):
        for index in range(len(dilations)):
            shapes |= {f"{stack}{index}.{tap}": (width, width) for tap in ("before", "now", "after", "out")}
    weights = {f"{name}.matrix": torch.randn(shape) * 0.5 / shape[0] ** 0.5 for name, shape in shapes.items()}
    biased = [name for name in shapes if not name.endswith(("before", "after", "all_parts"))]
    return weights | {f"{name}.bias": torch.zeros(shapes[name][1]) for name in biased}


def _batch(examples: list[ContactExample]) -> list[np.ndarray]:
    return [np.stack(column, axis=1).astype(np.float32) for column in zip(*examples, strict=True)]


def _agreement(weights: dict[str, np.ndarray], examples: list[ContactExample]) -> str:
    whole, parts, contact, flight = _batch(examples)
    contact_logits, flight_logits = forward(weights, whole, parts)

    def f1(logits: np.ndarray, labels: np.ndarray) -> float:
        return float(2 * ((logits > 0) & (labels > 0.5)).sum() / max((logits > 0).sum() + (labels > 0.5).sum(), 1))

    feet, others = (f1(contact_logits[..., group], contact[..., group]) for group in (FEET, OTHER_PARTS))
    return f"F1 feet {feet:.3f}, other parts {others:.3f}, flight {f1(flight_logits, flight):.3f}"


def train(clips: list[CorpusClip], out: Path, steps: int, seed: int) -> None:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    held_out = draw_examples([clip for clip in clips if clip.held_out], random)
    checks = [next(held_out) for _ in range(500)]
    fresh = draw_examples([clip for clip in clips if not clip.held_out], random)
    pool = [next(fresh) for _ in range(10 * BATCH)]

    weights = {name: values.to(device).requires_grad_() for name, values in _initial_weights(pool[0]).items()}
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.05)
    loss_of = torch.nn.functional.binary_cross_entropy_with_logits
    started = time.monotonic()
    for step in range(1, steps + 1):
        pool = pool[-POOL:] + [next(fresh) for _ in range(FRESH_PER_STEP)]
        columns = _batch([pool[index] for index in random.integers(len(pool), size=BATCH)])
        whole, parts, contact, flight = (torch.from_numpy(column).to(device) for column in columns)
        with torch.autocast(device, torch.bfloat16):
            contact_logits, flight_logits = forward(weights, whole, parts, _drop_channels)
        loss = 4 * loss_of(contact_logits.float(), contact) + loss_of(flight_logits.float(), flight)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        schedule.step()
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            arrays = {name: values.detach().cpu().numpy().astype(np.float16) for name, values in weights.items()}
            np.savez_compressed(out, allow_pickle=False, **arrays)
            print(
                f"step {step}, {time.monotonic() - started:.0f} s, held out: {_agreement(arrays, checks)}", flush=True
            )


def _drop_channels(values: Any) -> Any:
    """The same channels in every frame of a window, or their neighbours in time would stand in for them."""
    return values * torch.nn.functional.dropout(torch.ones_like(values[:1]), DROPOUT)


def main(corpus: Path, out: Path, steps: int = 8000, seed: int = 0) -> None:
    """Train the contact network on a folder of studio clips, writing OUT at every checkpoint."""
    train(read_corpus(corpus), out, steps, seed)


if __name__ == "__main__":
    typer.run(main)
