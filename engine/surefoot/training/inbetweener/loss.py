"""The diffusion loss: add noise to the true correction, and compare the network's clean estimate with the truth."""

from functools import partial
from typing import Any

import numpy as np
import torch

from ...core.motion.kinematics import compute_joint_positions
from ...core.nn import Weights
from ...restore.repair.inbetweening.conditions import POSE_WIDTH, Conditions, build_conditions
from ...restore.repair.inbetweening.diffusion import (
    STATE_SCALE,
    pose_to_matrices,
    sample_smooth_noise,
    time_to_signal,
)
from ...restore.repair.inbetweening.unet import run_unet
from ..networks import smooth_norm, to_tensor
from .config import InbetweenerConfig
from .dataset import InbetweenerBatch


def compute_diffusion_loss(
    weights: Weights, batch: InbetweenerBatch, config: InbetweenerConfig, random: np.random.Generator
) -> Any:
    guess, device = batch.guess, weights["enter.matrix"].device
    tensor, count = partial(to_tensor, device=device), len(guess.root)
    uncertainty, pose = tensor(guess.uncertainty), tensor(guess.pose)
    correction = tensor(batch.correction)
    time = np.where(random.random(count) < config.pure_noise_share, 1, random.random(count) ** 0.5)
    signal = tensor(time_to_signal(time))[:, None, None]
    noise = (1 - signal**2).sqrt() * tensor(sample_smooth_noise(uncertainty.shape, random))
    noisy = (signal * correction / (STATE_SCALE * uncertainty.clamp(min=0.01)) + noise) * (uncertainty > 0)
    conditions = Conditions(*map(tensor, build_conditions(guess, batch.observations)))
    with torch.autocast(device.type, torch.bfloat16):
        clean = run_unet(weights, noisy, signal, conditions)

    windows, frames = hidden = uncertainty.any(-1).nonzero(as_tuple=True)
    estimate = STATE_SCALE * uncertainty[hidden] * clean[hidden]
    rotation_errors, path_errors = (estimate - correction[hidden]).tensor_split([POSE_WIDTH], dim=1)
    rotations = pose_to_matrices(pose[hidden] + estimate[:, :POSE_WIDTH])
    joint_errors = compute_joint_positions(rotations, tensor(guess.offsets)[windows]) - tensor(batch.joints)[hidden]
    velocity_errors = smooth_norm(joint_errors.diff(dim=0)).mean(1) * (frames.diff() == 1)
    return (
        smooth_norm(joint_errors).mean()
        + config.velocity_weight * velocity_errors.mean()
        + config.rotation_weight * smooth_norm(rotation_errors.unflatten(-1, (-1, 6))).mean()
        + config.path_weight * smooth_norm(path_errors).mean()
    )
