"""The diffusion process: its noise, its schedule, and DDIM sampling.

The diffused state is the correction to the initial guess, divided by `STATE_SCALE` times the guess's uncertainty.
"""

import math
from typing import Any

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d

from ....core.motion.kinematics import world_to_local
from ....core.motion.rotations import rotate
from ....core.motion.skeleton import JOINT_COUNT
from ..parts import PART_OF_JOINT
from ..settings import DEFAULT_SETTINGS, InbetweeningSettings
from .conditions import POSE_WIDTH, CameraObservations, Conditions, InitialGuess, build_conditions
from .unet import UNet

STATE_SCALE = 0.25
"""A typical correction far from known frames, in radians or metres."""
NOISE_FRAMES = 2.5
"""The width of a Gaussian that makes the noise as smooth as motion. The network could average white noise away."""


def sample_smooth_noise(shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    """(B, T, C) with unit variance."""
    smoothing = gaussian_filter1d(np.eye(shape[1], dtype=np.float32), NOISE_FRAMES, axis=1)
    smoothing /= np.linalg.norm(smoothing, axis=1, keepdims=True)
    return smoothing @ random.standard_normal(shape, np.float32)


def time_to_signal(time: Any) -> Any:
    """The cosine schedule: all signal at time 0, and none at 1."""
    return torch.cos(time * math.pi / 2).clamp(min=0)


def pose_to_matrices(pose: Any) -> Any:
    """The nearest rotations (..., 22, 3, 3) to a tensor of their first two columns (..., POSE_WIDTH)."""
    first, second = pose.unflatten(-1, (JOINT_COUNT, 3, 2)).unbind(-1)
    first, second = (torch.nn.functional.normalize(column, dim=-1) for column in (first, second))
    # Gram-Schmidt would favour the first column. Arms lie along one and legs along the other, so use their bisector.
    between, across = (torch.nn.functional.normalize(first + side * second, dim=-1) / 2**0.5 for side in (1, -1))
    first, second = between + across, between - across
    return torch.stack([first, second, torch.linalg.cross(first, second)], dim=-1)


def move_to_device(conditions: Conditions, device: Any) -> Conditions:
    return Conditions(*(torch.from_numpy(values).to(device) for values in conditions))


@torch.no_grad()
def sample_inbetween(
    unet: UNet,
    guess: InitialGuess,
    observations: CameraObservations,
    random: np.random.Generator | None,
    settings: InbetweeningSettings = DEFAULT_SETTINGS.inbetweening,
) -> tuple[np.ndarray, np.ndarray]:
    """Local rotations (B, T, 22, 3, 3) and the root (B, T, 3), by DDIM.

    Without `random` it takes one step from no noise. That estimates the average of all takes, which errs least.
    """
    device, guidance = unet.mask_basis.device, settings.guidance
    no_camera = CameraObservations(*map(np.zeros_like, observations))
    weighted = [(guidance, observations), (1 - guidance, no_camera)] if observations.axes.any() else [(1, no_camera)]
    branches = [(weight, move_to_device(build_conditions(guess, seen), device)) for weight, seen in weighted]
    mask_embeddings = [unet.read_masks(conditions)[0] for _, conditions in branches]
    uncertainty = torch.from_numpy(guess.uncertainty).to(device)
    clean = torch.zeros_like(uncertainty)
    noise = torch.from_numpy(sample_smooth_noise(clean.shape, random)).to(device) if random else torch.zeros_like(clean)
    for time in torch.linspace(1, 0, (settings.steps if random else 1) + 1)[:-1]:
        signal = time_to_signal(time).to(device).expand(len(uncertainty), 1, 1)
        noise_level = (1 - signal**2).sqrt()
        noisy = (signal * clean + noise_level * noise) * (uncertainty > 0)
        clean = sum(
            weight * unet(noisy, signal, conditions, masks)
            for (weight, conditions), masks in zip(branches, mask_embeddings, strict=True)
        )
        noise = (noisy - signal * clean) / noise_level
    return _apply_correction(guess, (STATE_SCALE * uncertainty * clean).cpu())


def _apply_correction(guess: InitialGuess, correction: Any) -> tuple[np.ndarray, np.ndarray]:
    pelvis_relative = pose_to_matrices(torch.from_numpy(guess.pose) + correction[..., :POSE_WIDTH]).numpy()
    local = world_to_local(pelvis_relative)
    local[:, :, 0] = guess.pelvis @ pelvis_relative[:, :, 0]
    rotations = np.where(guess.hidden[..., PART_OF_JOINT, None, None], local, guess.rotations)
    return rotations, guess.root + rotate(guess.pelvis, correction[..., POSE_WIDTH:].numpy())
