"""Train the motion prior, a conditional VAE, on locomotion and synthetic stumbles."""

from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
import torch

from ...core.drop.character.particles import ANKLES, BALLS, KNEES
from ...core.drop.prior import ACCELERATION_UNIT, CUE_COUNT, LATENT_SIZE, decode, encode_context
from ...core.errors import SurefootError
from ...core.motion.skeleton import JOINT_COUNT
from ...core.nn import Weights, run_dense
from ..command import CachePath, CorpusPath, OutPath
from ..data.corpus import read_corpus, split_corpus
from ..data.locomotion import load_footwork, load_locomotion
from ..loop import seed_generators, train
from ..networks import init_dense, make_trainable, smooth_norm
from .config import PriorTrainingConfig
from .dataset import build_dataset
from .scheduled_sampling import PriorBatch, ScheduledSampler
from .variants import draw_variants, prepare_clips

MIN_GESTURE_FRAMES = 200
"""Any clip that is longer can lend its arms and head to a variant."""
_ENCODER_LAYERS = ("encoder", "posterior")


def run(corpus: CorpusPath, cache: CachePath, out: OutPath, config: PriorTrainingConfig) -> None:
    """Train the motion prior on a folder of studio clips, writing OUT at every checkpoint."""
    random, clips = seed_generators(config.seed), read_corpus(corpus)
    gestures = [clip.motion for clip in clips if not clip.held_out and len(clip.motion) > MIN_GESTURE_FRAMES]
    if not gestures:
        raise SurefootError(f"No clip to train on has over {MIN_GESTURE_FRAMES} frames. Add a longer one.")
    locomotion, held_out_clips = map(prepare_clips, split_corpus(load_locomotion(clips, cache)))
    footwork = prepare_clips([clip.motion for clip in load_footwork(corpus, cache) if not clip.held_out])
    sources = locomotion * config.rounds + footwork * config.footwork_rounds, held_out_clips * config.held_out_rounds
    dataset, held_out = (
        build_dataset(draw_variants(each, gestures, config.bone_spread, random), config, random) for each in sources
    )
    print(f"{dataset.usable.sum()} frames, {dataset.stumbling[dataset.usable].mean():.0%} stumbling", flush=True)
    noiseless = replace(config, position_noise=0, velocity_noise=0)
    held_out_batch = ScheduledSampler(held_out, config.held_out_frames, noiseless, np.random.default_rng(0)).batch
    samplers = [ScheduledSampler(dataset, config.batch_size, config, random) for _ in range(config.rollout_groups)]
    weights = make_trainable(_init_weights(held_out_batch.features.shape[1], config))
    turns = cycle([*samplers[1:], samplers[0]])

    def compute_loss() -> Any:
        sampler = next(turns)
        loss, accelerations, contact_logits = _compute_cvae_loss(weights, sampler.batch, config)
        sampler.advance(accelerations, contact_logits)
        return loss

    train(weights, compute_loss, config, out, lambda _: _evaluate(weights, held_out_batch, config), _ENCODER_LAYERS)


def _init_weights(features: int, config: PriorTrainingConfig) -> Weights:
    width, context_width = config.width, config.context_width
    return (
        init_dense("input", features, width, gain=0.8)
        | init_dense("first", width, width, gain=0.8)
        | init_dense("second", width, width, gain=0.8)
        | init_dense("context", width, context_width, gain=0.8)
        | init_dense("code", LATENT_SIZE, context_width, gain=0.2, bias=False)
        | init_dense("output", context_width, (3 + CUE_COUNT) * JOINT_COUNT + 4, gain=0.1)
        | init_dense("encoder", 3 * JOINT_COUNT, config.encoder_width, gain=0.8)
        | init_dense("posterior", config.encoder_width, 2 * LATENT_SIZE, gain=0.1)
    )


def _compute_cvae_loss(
    weights: Weights, batch: PriorBatch, config: PriorTrainingConfig
) -> tuple[Any, np.ndarray, np.ndarray]:
    """The loss, then the accelerations and contact logits of the zero code.

    Both the zero code and the posterior's code must reconstruct the target. The encoder sees only what the zero code
    missed, so the code carries nothing that the inputs already say.
    """
    features, cues, targets, contacts = map(torch.from_numpy, batch)
    with torch.autocast("cpu", torch.bfloat16):
        context = encode_context(weights, features.clamp(-12, 12))
        accelerations, logits = at_zero = decode(weights, context, torch.zeros(len(context), LATENT_SIZE), cues)
        residuals = (targets - accelerations.detach()).flatten(1).clamp(-4, 4)
        mean, log_variance = run_dense(weights, "posterior", run_dense(weights, "encoder", residuals).relu()).chunk(
            2, 1
        )
        at_posterior = decode(weights, context, mean + torch.randn_like(mean) * (log_variance / 2).exp(), cues)
    particle_weights = torch.ones(JOINT_COUNT)
    particle_weights[[*ANKLES, *BALLS, *KNEES]] = config.leg_weight
    particle_weights /= particle_weights.sum()
    loss = config.kl_weight * (mean**2 + log_variance.exp() - 1 - log_variance).sum(1).mean() / 2
    for decoded, decoded_logits in (at_zero, at_posterior):
        contact_loss = torch.nn.functional.binary_cross_entropy_with_logits(decoded_logits, contacts)
        loss = loss + (smooth_norm(decoded - targets, 0.1**0.5) @ particle_weights).mean()
        loss = loss + config.contact_weight * contact_loss
    return loss, accelerations.detach().numpy(), logits.detach().numpy()


def _evaluate(weights: Weights, batch: PriorBatch, config: PriorTrainingConfig) -> str:
    """The mean particle's error one frame ahead, beside that of keeping its velocity."""
    _, accelerations, logits = _compute_cvae_loss(weights, batch, config)
    error, coasting = (
        1000 * ACCELERATION_UNIT * np.linalg.norm(batch.accelerations - guess, axis=2).mean()
        for guess in (accelerations, 0)
    )
    agreement = ((logits > 0) == (batch.contacts > 0.5)).mean()
    return f"next frame {error:.2f} mm off (coasting {coasting:.2f}), contacts {agreement:.1%} right"
