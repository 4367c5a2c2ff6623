"""The noise, and the way from it to a motion. The state is the guess's correction over its doubt."""

import math
from typing import Any

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d

from ....core.motion.rotations import rotate, transpose
from ....core.motion.skeleton import JOINT_COUNT, PARENTS
from ..parts import PART_OF_JOINT
from .conditions import POSE_WIDTH, CameraObservations, Conditions, InitialGuess, build_conditions
from .unet import UNet

STATE_SCALE = 0.25
"""A typical correction far from known frames, in radians or metres."""
NOISE_FRAMES = 2.5
"""The noise is as smooth as motion is. White noise could be averaged away, and would hide nothing."""
STEPS = 6
GUIDANCE = 0.9
"""Of the camera's evidence: 1 takes it as trained, and more leans on it harder, which measures worse."""


def sample_smooth_noise(shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    """(B, T, C) of unit spread."""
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
    # About their bisector, so that neither column is favoured: legs lie along one, and arms along the other.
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
    guidance: float = GUIDANCE,
) -> tuple[np.ndarray, np.ndarray]:
    """Local rotations (B, T, 22, 3, 3) and the root (B, T, 3), by DDIM.

    Without `random` it takes one step, whose answer is the middle of all takes, and so nearest to the truth.
    """
    device = unet.mask_basis.device
    blind = CameraObservations(*map(np.zeros_like, observations))
    sights = [(guidance, observations), (1 - guidance, blind)] if observations.axes.any() else [(1, blind)]
    branches = [(weight, move_to_device(build_conditions(guess, seen), device)) for weight, seen in sights]
    from_masks = [unet.read_masks(conditions)[0] for _, conditions in branches]
    uncertainty = torch.from_numpy(guess.uncertainty).to(device)
    noise = (
        torch.from_numpy(sample_smooth_noise(uncertainty.shape, random)).to(device)
        if random
        else torch.zeros_like(uncertainty)
    )
    clean = torch.zeros_like(uncertainty)
    for time in torch.linspace(1, 0, (STEPS if random else 1) + 1)[:-1]:
        signal = time_to_signal(time).to(device).expand(len(uncertainty), 1, 1)
        spread = (1 - signal**2).sqrt()
        noisy = (signal * clean + spread * noise) * (uncertainty > 0)
        clean = sum(
            weight * unet(noisy, signal, conditions, masks)
            for (weight, conditions), masks in zip(branches, from_masks, strict=True)
        )
        noise = (noisy - signal * clean) / spread
    return _corrected(guess, (STATE_SCALE * uncertainty * clean).cpu())


def _corrected(guess: InitialGuess, correction: Any) -> tuple[np.ndarray, np.ndarray]:
    pelvis_relative = pose_to_matrices(torch.from_numpy(guess.pose) + correction[..., :POSE_WIDTH]).numpy()
    local = transpose(pelvis_relative[:, :, [0, *PARENTS[1:]]]) @ pelvis_relative
    local[:, :, 0] = guess.pelvis @ pelvis_relative[:, :, 0]
    rotations = np.where(guess.hidden[..., PART_OF_JOINT, None, None], local, guess.rotations)
    return rotations, guess.root + rotate(guess.pelvis, correction[..., POSE_WIDTH:].numpy())
