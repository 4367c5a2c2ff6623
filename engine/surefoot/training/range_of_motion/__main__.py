"""The recipe for models/range_of_motion.npz: `python -m surefoot.training.range_of_motion CORPUS OUT.npz`.

An encoder that has seen only sound poses gives short codes to many impossible ones too. So besides the VAE's own loss,
wrenched poses must get long codes which, shortened, decode to the same pose with its joints back in range.
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer

from ...core.drop.range_of_motion import CODE_RADIUS, CODE_SIZE, FEATURE_COUNT, FULL_EFFECT_BEYOND, RangeOfMotion
from ...core.motion.skeleton import Skeleton
from ...core.nn import run_mlp
from ..data.corpus import CorpusClip, read_corpus
from ..loop import Weights, fit, init_layers, save_weights
from .dataset import PoseSampler, compute_positions, draw_skeleton

WIDTH = 192
BATCH = 128
SKELETONS, POSES_EACH = 250, 1000
LEARNING_RATE = 4e-3
DIVERGENCE_WEIGHT = 0.003
CLEARLY_OUT = 0.25
"""Radians that some bone must be from where it belongs, for a wrenched pose to count as out of range."""


def _draw(examples: PoseSampler, skeleton: Skeleton) -> np.ndarray:
    """(3, N, features) sound poses, wrenched ones, and those put back in range."""
    wrenched = examples.wrenched(POSES_EACH)
    poses = examples.in_range(POSES_EACH), wrenched, examples.clamped(wrenched)
    return np.array([RangeOfMotion(skeleton).compute_features(compute_positions(each, skeleton)) for each in poses])


def _bone_errors(first: Any, second: Any) -> Any:
    return (((first - second) ** 2).reshape(len(first), -1, 3).sum(-1) + 1e-4) ** 0.5


def _loss(weights: Weights, sound: Any, wrenched: Any, mended: Any) -> Any:
    means, log_variances = run_mlp(weights, "encoder", torch.cat([sound, wrenched])).split(CODE_SIZE, 1)
    lengths = means.norm(dim=1)
    log_variances = log_variances[:BATCH] - 4  # starts as a plain autoencoder, which learns faster
    sampled = means[:BATCH] + torch.randn_like(log_variances) * (log_variances / 2).exp()
    shortened = means[BATCH:] * (CODE_RADIUS / lengths[BATCH:, None]).clamp(max=1)
    decoded = run_mlp(weights, "decoder", torch.cat([sampled, shortened]))
    reconstruction = _bone_errors(decoded, torch.cat([sound, mended])).sum(1).mean()
    divergence = (means[:BATCH] ** 2 + log_variances.exp() - log_variances - 1).sum(1).mean() / 2
    out = _bone_errors(wrenched, mended).amax(1) > CLEARLY_OUT
    too_long = (lengths[:BATCH] - CODE_RADIUS + FULL_EFFECT_BEYOND).relu().mean()
    too_short = ((CODE_RADIUS + 2 * FULL_EFFECT_BEYOND - lengths[BATCH:]).relu() * out).mean()
    return reconstruction + DIVERGENCE_WEIGHT * divergence + 1.2 * too_long + 1.0 * too_short


def report(weights: dict[str, np.ndarray], clips: list[CorpusClip], examples: PoseSampler) -> str:
    moved = []
    for clip in clips:
        positions = clip.motion.in_world()[0]
        projected = RangeOfMotion(clip.motion.skeleton, weights).project(positions)
        moved.append(np.linalg.norm(projected - positions, axis=-1).max(1))
    skeleton, poses = clips[0].motion.skeleton, examples.wrenched(5000)
    model = RangeOfMotion(skeleton, weights)
    wrenched, mended = (
        compute_positions(poses, skeleton),
        model.compute_features(compute_positions(examples.clamped(poses), skeleton)),
    )
    before = _bone_errors(model.compute_features(wrenched), mended).max(1)
    after = _bone_errors(model.compute_features(model.project(wrenched)), mended).max(1)
    out = before > CLEARLY_OUT
    return (
        f"real frames left alone {(np.concatenate(moved) < 1e-6).mean():.1%}, "
        f"wrenched poses caught {(model.measure_code_length(wrenched[out]) > CODE_RADIUS).mean():.1%}, "
        f"their worst bone {np.degrees(before[out].mean()):.0f} -> {np.degrees(after[out].mean()):.0f} degrees off"
    )


def main(corpus: Path, out: Path, steps: int = 17_000, seed: int = 0) -> None:
    """Train the pose VAE on a folder of studio clips."""
    torch.manual_seed(seed)
    clips = read_corpus(corpus)
    known, random = [clip for clip in clips if not clip.held_out], np.random.default_rng(seed)
    examples = PoseSampler(known, random)
    drawn = [_draw(examples, draw_skeleton(known, random)) for _ in range(SKELETONS)]
    pool = torch.from_numpy(np.concatenate(drawn, axis=1))
    weights = init_layers("encoder", (FEATURE_COUNT, WIDTH, WIDTH, 2 * CODE_SIZE))
    weights |= init_layers("decoder", (CODE_SIZE, WIDTH, WIDTH, FEATURE_COUNT))
    fit(weights, lambda: _loss(weights, *pool[:, torch.randint(pool.shape[1], (BATCH,))]), steps, LEARNING_RATE)
    print("held out:", report(save_weights(weights, out), [clip for clip in clips if clip.held_out], examples))


if __name__ == "__main__":
    typer.run(main)
