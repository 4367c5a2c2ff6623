"""The diffusion process: its noise, its schedule, and DDIM sampling.

The diffused state is the correction to the initial guess, divided by `STATE_SCALE` times the guess's uncertainty.
"""

from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ....core.motion.kinematics import local_to_pelvis_frame, world_to_local
from ....core.motion.rotations import rotate, transpose
from ....core.motion.skeleton import JOINT_COUNT
from ....core.nn import Weights
from ..parts import PART_OF_JOINT
from ..settings import DEFAULT_SETTINGS, InbetweeningSettings
from ..tcn import get_library
from .conditions import POSE_WIDTH, CameraObservations, InitialGuess, build_conditions
from .unet import run_unet

STATE_SCALE = 0.25
"""A typical correction far from known frames, in radians or metres."""
NOISE_FRAMES = 2.5
"""The width of a Gaussian that makes the noise as smooth as motion. The network could average white noise away."""


def sample_smooth_noise(shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    """(B, T, C) with unit variance."""
    smoothing = gaussian_filter1d(np.eye(shape[1], dtype=np.float32), NOISE_FRAMES, axis=1)
    smoothing /= np.linalg.norm(smoothing, axis=1, keepdims=True)
    return smoothing @ random.standard_normal(shape, np.float32)


def time_to_signal(time: np.ndarray) -> np.ndarray:
    """The cosine schedule: all signal at time 0, and none at 1."""
    return np.maximum(np.cos(time * np.pi / 2), 0).astype(np.float32)


def pose_to_matrices(pose: Any) -> Any:
    """The nearest rotations (..., 22, 3, 3) to an array or tensor of their first two columns (..., POSE_WIDTH)."""
    columns = pose.reshape(*pose.shape[:-1], JOINT_COUNT, 3, 2)
    first, second = _normalise(columns[..., 0]), _normalise(columns[..., 1])
    # Gram-Schmidt would favour the first column. Arms lie along one and legs along the other, so use their bisector.
    between, across = (_normalise(first + side * second) / 2**0.5 for side in (1, -1))
    first, second, library = between + across, between - across, get_library(pose)
    return library.stack([first, second, library.cross(first, second, axis=-1)], axis=-1)


def _normalise(vectors: Any) -> Any:
    return vectors / ((vectors**2).sum(-1)[..., None] + 1e-24) ** 0.5


def sample_correction(
    weights: Weights,
    guess: InitialGuess,
    observations: CameraObservations,
    random: np.random.Generator | None,
    settings: InbetweeningSettings = DEFAULT_SETTINGS.inbetweening,
) -> np.ndarray:
    """(B, T, STATE_WIDTH) what to add to the guess, by DDIM.

    Without `random` it takes one step from no noise. That estimates the average of all takes, which errs least.
    """
    guidance, uncertainty = settings.guidance, guess.uncertainty
    no_camera = CameraObservations(*map(np.zeros_like, observations))
    shares = (
        [(guidance, observations), (1 - guidance, no_camera)] if observations.confidence.any() else [(1, no_camera)]
    )
    branches = [(share, build_conditions(guess, seen)) for share, seen in shares]
    clean = np.zeros_like(uncertainty)
    noise = sample_smooth_noise(clean.shape, random) if random else np.zeros_like(clean)
    for time in np.linspace(1, 0, settings.steps if random else 1, endpoint=False):
        signal = time_to_signal(np.full((len(uncertainty), 1, 1), time))
        noise_level = np.sqrt(1 - signal**2)
        noisy = (signal * clean + noise_level * noise) * (uncertainty > 0)
        clean = np.zeros_like(clean)
        for share, conditions in branches:
            clean += share * run_unet(weights, noisy, signal, conditions)
        noise = (noisy - signal * clean) / noise_level
    return STATE_SCALE * uncertainty * clean


def measure_correction(guess: InitialGuess, rotations: np.ndarray, root: np.ndarray) -> np.ndarray:
    """(B, T, STATE_WIDTH) the correction that turns the guess into these local `rotations` and this `root`."""
    composed = (transpose(guess.pelvis) @ rotations[:, :, 0])[:, :, None] @ local_to_pelvis_frame(rotations)
    pose = composed[..., :2].reshape(guess.pose.shape)
    return np.concatenate([pose - guess.pose, rotate(transpose(guess.pelvis), root - guess.root)], axis=-1)


def apply_correction(guess: InitialGuess, correction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Local rotations (B, T, 22, 3, 3) and the root (B, T, 3)."""
    pelvis_relative = pose_to_matrices(guess.pose + correction[..., :POSE_WIDTH])
    local = world_to_local(pelvis_relative)
    local[:, :, 0] = guess.pelvis @ pelvis_relative[:, :, 0]
    rotations = np.where(guess.hidden[..., PART_OF_JOINT, None, None], local, guess.rotations)
    return rotations, guess.root + rotate(guess.pelvis, correction[..., POSE_WIDTH:])
