"""The recipe for the pose denoiser: `python -m surefoot.training.polisher CORPUS models/polish.npz`."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from ..core.motion.kinematics import compute_bone_vectors, local_to_pelvis_frame
from ..core.motion.rotations import rotvec_to_matrix, transpose
from ..core.motion.skeleton import ANCESTRY, JOINT_COUNT, PARENTS
from ..core.nn import Weights
from ..restore.repair.denoiser import ERROR_SCALE
from ..restore.repair.device import choose_device
from ..restore.repair.features import compute_pose_features
from ..restore.repair.tcn import run_tcn
from .augmentation.capture_errors import add_window_errors
from .augmentation.styles import build_styled_sampler
from .command import CorpusPath, OutPath, Steps, run_command
from .data.corpus import read_corpus, split_corpus
from .data.windows import WindowSampler
from .loop import MuonLoopConfig, seed_generators, train
from .networks import init_tcn, make_trainable, smooth_norm, to_tensor


@dataclass(frozen=True)
class PolisherConfig(MuonLoopConfig):
    """The defaults trained models/polish.npz. Loss weights are relative to the joints' position error in metres."""

    steps: Steps = 1500
    learning_rate: float = 4e-3
    checkpoint_steps: int = 150
    batch_size: int = 32
    width: int = 160
    style_strength: float = 0.1
    """From 0 to 1: how far the training clips are varied in pace and style."""
    tilt_degrees: float = 2.5
    """The standard deviation of the floor's tilt. Tilt is not a pose error, so the network learns to ignore it."""
    rotation_weight: float = 0.3
    velocity_weight: float = 1.0
    held_out_windows: int = 300


class PolisherBatch(NamedTuple):
    """Tensors (T, B, ...)."""

    features: Any
    errors: Any  # the local rotation vectors that were added
    rotations: Any  # of the noisy pose, in the pelvis's frame
    bones: Any  # likewise


def run(corpus: CorpusPath, out: OutPath, config: PolisherConfig) -> None:
    """Train the polisher on a folder of studio clips, writing OUT at every checkpoint."""
    random = seed_generators(config.seed)
    motions, held_out_motions = split_corpus(read_corpus(corpus, props=True))
    sampler = build_styled_sampler(motions, config.style_strength, random)
    held_out = _draw_batch(build_styled_sampler(held_out_motions, 0, random), config.held_out_windows, config, random)
    weights = make_trainable(init_tcn(held_out.features.shape[-1], config.width, 3 * JOINT_COUNT), choose_device())

    def compute_loss() -> Any:
        batch = _draw_batch(sampler, config.batch_size, config, random)
        rotation_errors = _compute_remaining_errors(weights, batch)
        position_errors = _displace_joints(rotation_errors, batch)
        return (
            smooth_norm(position_errors).mean()
            + config.velocity_weight * smooth_norm(position_errors.diff(dim=0)).mean()
            + config.rotation_weight * smooth_norm(rotation_errors).mean()
        )

    train(weights, compute_loss, config, out, lambda _: _evaluate(weights, held_out))


def _draw_batch(
    sampler: WindowSampler, count: int, config: PolisherConfig, random: np.random.Generator
) -> PolisherBatch:
    rotations, root, offsets = sampler.gather(sampler.draw_rows(count, random))
    tilt = rotvec_to_matrix(random.normal(0, np.radians(config.tilt_degrees), (count, 3))).astype(np.float32)
    rotations[:, :, 0] = tilt[:, None] @ rotations[:, :, 0]
    noisy, root, errors = add_window_errors(rotations, root @ transpose(tilt), random)
    pelvis_relative = local_to_pelvis_frame(noisy)
    bones = compute_bone_vectors(pelvis_relative, offsets[:, None])
    columns = compute_pose_features(noisy, root, offsets), errors, pelvis_relative, bones
    return PolisherBatch(*(to_tensor(column.swapaxes(0, 1), choose_device()) for column in columns))


def _compute_remaining_errors(weights: Weights, batch: PolisherBatch) -> Any:
    """(T, B, 22, 3) the rotation vectors that are left once the network's estimate is subtracted."""
    with torch.autocast(batch.features.device.type, torch.bfloat16):
        estimate = run_tcn(weights, batch.features)
    return batch.errors - ERROR_SCALE * estimate.float().unflatten(-1, (JOINT_COUNT, 3))


def _displace_joints(turns: Any, batch: PolisherBatch) -> Any:
    """(T, B, 22, 3) how far small local rotation vectors `turns` move the joints, to first order.

    A bone turns by the sum of its ancestors' turns, which moves its end by that sum crossed with the bone. A joint
    moves by the sum of those moves along its chain.
    """
    ancestry = turns.new_tensor(ANCESTRY)
    bone_turns = (batch.rotations * turns[..., None, :]).sum(-1).transpose(2, 3) @ ancestry[[0, *PARENTS[1:]]].T
    return (torch.linalg.cross(bone_turns, batch.bones.transpose(2, 3), dim=2) @ ancestry.T).transpose(2, 3)


def _evaluate(weights: Weights, batch: PolisherBatch) -> str:
    before = _displace_joints(batch.errors, batch).norm(dim=-1)
    after = _displace_joints(_compute_remaining_errors(weights, batch), batch).norm(dim=-1)
    noisy = before.mean((0, 2)) > 0
    return (
        f"noisy windows {1000 * before[:, noisy].mean():.1f} to {1000 * after[:, noisy].mean():.1f} mm, "
        f"sound ones moved {1000 * after[:, ~noisy].mean():.1f} mm"
    )


if __name__ == "__main__":
    run_command(run)
