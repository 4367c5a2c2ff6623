"""Train the pose VAE that keeps a falling body's joints in range.

An encoder that sees only valid poses gives short codes to many impossible ones too. So the loss adds two demands to the
VAE's own: an out-of-range pose must get a long code, and that code, once shortened, must decode to the clamped pose.
"""

from typing import Any

import numpy as np
import torch

from ...core.drop.range_of_motion import CODE_RADIUS, CODE_SIZE, FEATURE_COUNT, FULL_EFFECT_BEYOND, RangeOfMotion
from ...core.motion.motion import Motion
from ...core.motion.skeleton import Skeleton
from ...core.nn import Weights, run_mlp
from ..augmentation.variants import draw_skeleton
from ..command import CorpusPath, OutPath
from ..data.corpus import read_corpus, split_corpus
from ..loop import seed_generators, train
from ..networks import init_mlp, make_trainable, smooth_norm
from .config import PoseVAEConfig
from .dataset import PoseSampler, compute_positions


def run(corpus: CorpusPath, out: OutPath, config: PoseVAEConfig) -> None:
    """Train the pose VAE on a folder of studio clips, writing OUT at every checkpoint."""
    random = seed_generators(config.seed)
    motions, held_out = split_corpus(read_corpus(corpus))
    sampler = PoseSampler(motions, config, random)
    by_skeleton = [
        _draw_features(sampler, draw_skeleton(motions, random), config.poses_per_skeleton)
        for _ in range(config.skeletons)
    ]
    features = torch.from_numpy(np.concatenate(by_skeleton, axis=1))
    encoder = init_mlp("encoder", (FEATURE_COUNT, config.width, config.width, 2 * CODE_SIZE))
    decoder = init_mlp("decoder", (CODE_SIZE, config.width, config.width, FEATURE_COUNT))
    weights = make_trainable(encoder | decoder)

    def compute_loss() -> Any:
        return _compute_vae_loss(weights, features[:, torch.randint(features.shape[1], (config.batch_size,))], config)

    print("held out:", _evaluate(train(weights, compute_loss, config, out), held_out, sampler, config))


def _draw_features(sampler: PoseSampler, skeleton: Skeleton, count: int) -> np.ndarray:
    """(3, count, features) of valid poses, perturbed poses, and the perturbed poses clamped."""
    perturbed, model = sampler.draw_perturbed(count), RangeOfMotion(skeleton)
    poses = sampler.draw_valid(count), perturbed, sampler.clamp(perturbed)
    return np.array([model.compute_features(compute_positions(each, skeleton)) for each in poses])


def _measure_bone_errors(first: Any, second: Any) -> Any:
    """(N, bones) distances between the bones' directions, which are about radians."""
    return smooth_norm((first - second).reshape(len(first), -1, 3), 0.01)


def _compute_vae_loss(weights: Weights, batch: Any, config: PoseVAEConfig) -> Any:
    valid, perturbed, clamped = batch
    means, log_variances = run_mlp(weights, "encoder", torch.cat([valid, perturbed])).split(CODE_SIZE, 1)
    (valid_means, perturbed_means), (valid_lengths, perturbed_lengths) = means.chunk(2), means.norm(dim=1).chunk(2)
    log_variances = log_variances[: len(valid)] - 4  # it starts as a plain autoencoder, which learns faster
    sampled = valid_means + torch.randn_like(log_variances) * (log_variances / 2).exp()
    shortened = perturbed_means * (CODE_RADIUS / perturbed_lengths[:, None]).clamp(max=1)
    decoded = run_mlp(weights, "decoder", torch.cat([sampled, shortened]))
    reconstruction = _measure_bone_errors(decoded, torch.cat([valid, clamped])).sum(1).mean()
    divergence = (valid_means**2 + log_variances.exp() - log_variances - 1).sum(1).mean() / 2
    out_of_range = _measure_bone_errors(perturbed, clamped).amax(1) > config.out_of_range_angle
    too_long = (valid_lengths - CODE_RADIUS + FULL_EFFECT_BEYOND).relu().mean()
    too_short = ((CODE_RADIUS + 2 * FULL_EFFECT_BEYOND - perturbed_lengths).relu() * out_of_range).mean()
    return (
        reconstruction
        + config.kl_weight * divergence
        + config.valid_code_weight * too_long
        + config.invalid_code_weight * too_short
    )


def _evaluate(weights: Weights, motions: list[Motion], sampler: PoseSampler, config: PoseVAEConfig) -> str:
    """How many frames of `motions` the model leaves alone, and what it does to newly perturbed poses."""
    moved = []
    for motion in motions:
        positions = motion.in_world()[0]
        projected = RangeOfMotion(motion.skeleton, weights).project(positions)
        moved.append(np.linalg.norm(projected - positions, axis=-1).max(1))
    skeleton, poses = motions[0].skeleton, sampler.draw_perturbed(config.held_out_poses)
    model, perturbed = RangeOfMotion(skeleton, weights), compute_positions(poses, skeleton)
    clamped = model.compute_features(compute_positions(sampler.clamp(poses), skeleton))
    before = _measure_bone_errors(model.compute_features(perturbed), clamped).max(1)
    after = _measure_bone_errors(model.compute_features(model.project(perturbed)), clamped).max(1)
    wrong = before > config.out_of_range_angle
    return (
        f"real frames left alone {(np.concatenate(moved) < 1e-6).mean():.1%}, "
        f"out-of-range poses caught {(model.measure_code_length(perturbed[wrong]) > CODE_RADIUS).mean():.1%}, "
        f"their worst bone {np.degrees(before[wrong].mean()):.0f} -> {np.degrees(after[wrong].mean()):.0f} degrees off"
    )
