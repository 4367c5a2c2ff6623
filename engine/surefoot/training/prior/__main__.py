"""The recipe for models/prior.npz: `python -m surefoot.training.prior CORPUS CACHE OUT.npz`."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer

from ...core.drop.prior import CUE_COUNT, LATENT_SIZE, decode, encode_context
from ...core.motion.skeleton import JOINT_COUNT
from ...core.nn import run_dense
from ..data.corpus import read_corpus
from ..data.locomotion import load_locomotion
from .dataset import PriorDataset, build_dataset, draw_variants
from .scheduled_sampling import PARTICLE_WEIGHTS, PriorBatch, ScheduledSampler

WIDTH, CONTEXT_WIDTH, ENCODER_WIDTH = 384, 256, 64
BATCH = 384
ROLLOUT_GROUPS = 12
"""Batches of rollouts that take turns, so that one step's batch is unlike the last."""
LEARNING_RATE = 1.5e-3
DIVERGENCE_WEIGHT = 0.004
CONTACT_WEIGHT = 0.5
CHECKPOINT_STEPS = 2000


def _initial_weights(features: int) -> dict[str, Any]:
    shapes = {
        "input": (features, WIDTH),
        "first": (WIDTH, WIDTH),
        "second": (WIDTH, WIDTH),
        "context": (WIDTH, CONTEXT_WIDTH),
        "code": (LATENT_SIZE, CONTEXT_WIDTH),
        "output": (CONTEXT_WIDTH, (3 + CUE_COUNT) * JOINT_COUNT + 4),
        "encoder": (3 * JOINT_COUNT, ENCODER_WIDTH),
        "posterior": (ENCODER_WIDTH, 2 * LATENT_SIZE),
    }
    gains = {"output": 0.1, "posterior": 0.1, "code": 0.2}
    weights = {f"{name}.matrix": torch.randn(n, m) * gains.get(name, 0.8) / n**0.5 for name, (n, m) in shapes.items()}
    return weights | {f"{name}.bias": torch.zeros(shape[1]) for name, shape in shapes.items() if name != "code"}


def _loss(weights: dict[str, Any], lesson: PriorBatch) -> tuple[Any, Any, Any]:
    """The loss, then the accelerations and contact logits that the prior's mean gives."""
    features, cues, wanted, contacts = map(torch.from_numpy, lesson)
    with torch.autocast("cpu", torch.bfloat16):
        context = encode_context(weights, features.clamp(-12, 12))
        usual, usual_logits = decode(weights, context, torch.zeros(len(context), LATENT_SIZE), cues)
        # The code has to explain only what the situation does not.
        surprise = (wanted - usual.detach()).flatten(1).clamp(-4, 4)
        mean, log_variance = run_dense(weights, "posterior", run_dense(weights, "encoder", surprise).relu()).chunk(2, 1)
        code = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        coded, coded_logits = decode(weights, context, code, cues)
    loss = DIVERGENCE_WEIGHT * (mean**2 + log_variance.exp() - 1 - log_variance).sum(1).mean() / 2
    for accelerations, logits in ((usual, usual_logits), (coded, coded_logits)):
        misses = (((accelerations - wanted) ** 2).sum(2) + 0.1).sqrt()
        loss = loss + (misses @ torch.from_numpy(PARTICLE_WEIGHTS)).mean()
        loss = loss + CONTACT_WEIGHT * torch.nn.functional.binary_cross_entropy_with_logits(logits, contacts)
    return loss, usual.detach().numpy(), usual_logits.detach().numpy()


def _held_out_figures(weights: dict[str, Any], examples: PriorDataset) -> str:
    rollouts = ScheduledSampler(examples, 4000, np.random.default_rng(0), noise=0)
    lesson = rollouts.lesson()
    _, accelerations, logits = _loss(weights, lesson)
    miss, coasting = (rollouts.millimetres(lesson.wanted - guess) for guess in (accelerations, 0))
    agreement = ((logits > 0) == (lesson.contacts > 0.5)).mean()
    return f"next frame {miss:.2f} mm off (coasting {coasting:.2f}), contacts {agreement:.1%} right"


def train(examples: PriorDataset, held_out: PriorDataset, out: Path, steps: int, random: np.random.Generator) -> None:
    groups = [ScheduledSampler(examples, BATCH, random) for _ in range(ROLLOUT_GROUPS)]
    weights = _initial_weights(groups[0].lesson().features.shape[1])
    optimiser = torch.optim.AdamW([values.requires_grad_() for values in weights.values()], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.04)
    for step in range(1, steps + 1):
        rollouts = groups[step % ROLLOUT_GROUPS]
        loss, *answer = _loss(weights, rollouts.lesson())
        rollouts.advance(*answer)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        schedule.step()
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            shipped = [name for name in weights if not name.startswith(("encoder", "posterior"))]
            arrays = {name: weights[name].detach().numpy().astype(np.float16) for name in shipped}
            np.savez_compressed(out, allow_pickle=False, **arrays)
            figures = _held_out_figures(weights, held_out)
            print(f"step {step}, {time.process_time():.0f} s, held out: {figures}", flush=True)


def main(corpus: Path, cache: Path, out: Path, steps: int = 32000, rounds: int = 8, seed: int = 0) -> None:
    """Train the motion prior, writing OUT at every checkpoint. Restored clips are kept in the folder CACHE."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    everyday = list(load_locomotion(corpus, cache))
    gestures = [clip.motion for clip in read_corpus(corpus) if not clip.held_out and len(clip.motion) > 200]

    def examples(held_out: bool, rounds: int) -> PriorDataset:
        clips = [clip.motion for clip in everyday if clip.held_out == held_out]
        return build_dataset(draw_variants(clips, gestures, rounds, random), random)

    learned = examples(False, rounds)
    print(f"{learned.usable.sum()} frames, {learned.stumbling[learned.usable].mean():.0%} stumbling", flush=True)
    train(learned, examples(True, 2), out, steps, random)


if __name__ == "__main__":
    typer.run(main)
