"""How far the network's clean estimate is from the truth."""

from typing import Any

import numpy as np
import torch

from ...core.motion.skeleton import ANCESTRY, PARENTS
from ...restore.repair.inbetweening.conditions import POSE_WIDTH, RESIDUAL_SCALE, build_conditions
from ...restore.repair.inbetweening.diffusion import (
    STATE_SCALE,
    move_to_device,
    pose_to_matrices,
    sample_smooth_noise,
    time_to_signal,
)
from ...restore.repair.inbetweening.unet import UNet
from ...restore.repair.keypoints import KEYPOINT_JOINTS
from .dataset import InbetweenerBatch

PURE_NOISE_SHARE = 0.7
"""Of the examples. The first step decides a take, and is all of the default one."""
TURN_WEIGHT, PATH_WEIGHT, SPEED_WEIGHT, MASK_WEIGHT = 0.12, 0.25, 1.5, 0.03
"""Against the joints' distance in metres."""


def compute_loss(unet: UNet, batch: InbetweenerBatch, random: np.random.Generator) -> Any:
    guess, device = batch.guess, unet.mask_basis.device

    def tensor(values: np.ndarray) -> Any:
        return torch.as_tensor(values, dtype=torch.float32, device=device)

    count = len(guess.root)
    uncertainty, pose = tensor(guess.uncertainty), tensor(guess.pose)
    correction = torch.cat([tensor(batch.pelvis_relative[..., :2]).flatten(2) - pose, tensor(batch.shift)], dim=-1)
    time = np.where(random.random(count) < PURE_NOISE_SHARE, 1, random.random(count) ** 0.5)
    signal = time_to_signal(tensor(time))[:, None, None]
    noisy = signal * correction / (STATE_SCALE * uncertainty.clamp(min=0.01))
    noisy = (noisy + (1 - signal**2).sqrt() * tensor(sample_smooth_noise(uncertainty.shape, random))) * (
        uncertainty > 0
    )
    conditions = move_to_device(build_conditions(guess, batch.observations), device)
    with torch.autocast(device.type, torch.bfloat16):
        from_masks, mask_shifts = unet.read_masks(conditions)
        clean = unet(noisy, signal, conditions, from_masks)

    rows = uncertainty.any(-1).nonzero(as_tuple=True)
    estimate = STATE_SCALE * uncertainty[rows] * clean[rows]
    turns = (estimate - correction[rows])[:, :POSE_WIDTH].unflatten(-1, (-1, 6))
    path = (estimate - correction[rows])[:, POSE_WIDTH:]
    parents = pose_to_matrices(pose[rows] + estimate[:, :POSE_WIDTH])[:, [0, *PARENTS[1:]]]
    bones = (parents * tensor(guess.offsets)[rows[0], :, None]).sum(-1)
    errors = (bones.transpose(1, 2) @ tensor(ANCESTRY.T)).transpose(1, 2) - tensor(batch.joints)[rows]

    has_mask = torch.as_tensor(conditions.masks).any(-1)
    seen = tensor(batch.joints[:, :, KEYPOINT_JOINTS])[has_mask] @ conditions.view[has_mask].transpose(1, 2)
    projected_joints = conditions.projected_joints[has_mask].reshape(-1, len(KEYPOINT_JOINTS), 3)[..., :2] / 2
    return (
        _length(errors).mean()
        + SPEED_WEIGHT * (_length(errors.diff(dim=0)).mean(1) * (rows[1].diff() == 1)).mean()
        + TURN_WEIGHT * _length(turns).mean()
        + PATH_WEIGHT * _length(path).mean()
        + MASK_WEIGHT * _length(mask_shifts[has_mask] - (seen - projected_joints) / RESIDUAL_SCALE).mean()
    )


def _length(vectors: Any) -> Any:
    return ((vectors**2).sum(-1) + 1e-6).sqrt()
