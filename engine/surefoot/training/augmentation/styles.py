"""Windows of studio motion as a capture tool would give them, for the flaw detector and the polisher."""

from typing import Any

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from ...core.motion.skeleton import JOINT_COUNT
from ...restore.repair.tcn import DILATIONS
from ..data.windows import WindowSampler, vary_pace, weigh_windows
from .acrobatics import add_flip
from .capture_errors import draw_smooth_noise

WINDOW_FRAMES = 80
VARIANTS = 3
NOISELESS_SHARE, FLIP_SHARE, EDITED_SHARE = 0.25, 0.15, 0.3


def build_styled_sampler(motions: list[Motion], freedom: float, random: np.random.Generator) -> WindowSampler:
    """`freedom`, from 0 to 1, is how far variants depart from the corpus in pace and style. Neither is an error."""
    variants = [vary_pace(motion, random, 0.12 + 0.15 * freedom) for motion in motions * VARIANTS]
    variants = [_add_random_flip(motion, random) if random.random() < FLIP_SHARE else motion for motion in variants]
    weights = [weigh_windows(motion, WINDOW_FRAMES) for motion in variants]
    variants = [_restyle(motion, freedom, random) for motion in variants]
    variants = [
        _keyframe_spans(motion, random) if random.random() < EDITED_SHARE * freedom else motion for motion in variants
    ]
    return WindowSampler.of(variants, weights, WINDOW_FRAMES)


def _keyframe_spans(motion: Motion, random: np.random.Generator) -> Motion:
    """As clips are after an animator: in stretches, keyed from pose to pose, or blended to a pose and held there."""
    rotations, start = motion.rotations.copy(), int(random.integers(60))
    while (stop := start + int(random.integers(5, 40))) < len(motion):
        first = rotations[start]
        last = rotations[stop] if random.random() < 0.5 else motion.rotations[random.integers(len(motion))].copy()
        last[0] = rotations[stop, 0]
        share = np.linspace(0, 1, stop + 1 - start)[:, None, None]
        share = [share, share**2 * (3 - 2 * share)][random.integers(2)]
        rotations[start : stop + 1] = first @ rotvec_to_matrix(share * matrix_to_rotvec(transpose(first) @ last))
        # What follows sets out from that pose, after a hold or at once.
        hold, fade = int(random.integers(2) * random.integers(30)), int(random.integers(6, 30))
        after = slice(stop + 1, stop + 1 + hold + fade)
        share = ((np.arange(1, hold + fade + 1) - hold) / fade).clip(0)[: len(rotations[after]), None, None]
        rotations[after] = last @ rotvec_to_matrix(share * matrix_to_rotvec(transpose(last) @ rotations[after]))
        start = stop + int(random.integers(2) * random.integers(100))
    return Motion(rotations, motion.root, motion.fps, motion.skeleton)


def _add_random_flip(motion: Motion, random: np.random.Generator) -> Motion:
    take_off = int(random.integers(max(len(motion) - 12, 1)))
    return add_flip(motion, take_off, min(take_off + 10, len(motion) - 1), random)


def _restyle(motion: Motion, freedom: float, random: np.random.Generator) -> Motion:
    """Tools split a pose over the joints in their own ways, and move joints that the corpus holds still."""
    angles = matrix_to_rotvec(motion.rotations[:, 1:]).reshape(len(motion), -1)
    coupling = random.normal(0, 0.008 + 0.05 * freedom, (angles.shape[1],) * 2) * random.lognormal(
        -0.2, 0.5, angles.shape[1]
    )
    turns = (angles - angles.mean(0)) @ coupling + np.radians(random.normal(0, 3, angles.shape[1]))
    liveliness = 0.5 + 2 * freedom * (0.5 + measure_window_activity(motion.rotations[None])[0, :, 0])
    turns += np.radians(liveliness * draw_smooth_noise(turns.shape, random.uniform(1.5, 6), random))
    turns = np.pad(random.random() * turns, [(0, 0), (3, 0)]).reshape(len(motion), JOINT_COUNT, 3)
    return Motion(motion.rotations @ rotvec_to_matrix(turns), motion.root, motion.fps, motion.skeleton)


def measure_window_activity(rotations: np.ndarray) -> np.ndarray:
    """(B, T, 1, 1) about 0.7 in a walk, and up to 3."""
    speeds = np.abs(np.gradient(rotations, axis=1)).mean((3, 4))
    return np.minimum(gaussian_filter1d(48 * speeds.mean(2) + 12 * speeds[..., 0], 3, axis=1), 3)[..., None, None]


def add_window_errors(rotations: np.ndarray, root: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """For windows (B, T, ...): noisy rotations, a drifting root, and the rotation vectors that were added.

    Slow errors come with jitter, as both come of a poor view. So a steady capture is taken at its word.
    """
    count, frames = root.shape[:2]

    def by_window(low: float, high: float) -> np.ndarray:
        return random.uniform(low, high, (count, 1, 1, 1)).astype(np.float32)

    def noise(width: int, low: float, high: float) -> np.ndarray:
        """(B, T, width, 3) of unit spread, smooth over `low` to `high` frames."""
        distance = np.subtract.outer(np.arange(frames), np.arange(-16, frames + 16)).astype(np.float32)
        smoothing = np.exp(-((distance / by_window(low, high)[..., 0]) ** 2) / 2)
        smoothing /= np.linalg.norm(smoothing, axis=-1, keepdims=True)
        white = random.standard_normal((count, frames + 32, 3 * width), np.float32)
        return (np.where(smoothing > 1e-6, smoothing, 0) @ white).reshape(count, frames, width, 3)

    level = by_window(0, 1.5) * (by_window(0, 1) > NOISELESS_SHARE)
    slow = noise(JOINT_COUNT, 3, 14) * by_window(1.0, 2.2) + noise(JOINT_COUNT, 40, 40) * by_window(0, 1)
    jitter = noise(JOINT_COUNT, 0.1, 0.7) * (
        by_window(0.1, 0.5) + measure_window_activity(rotations) * by_window(0.1, 1.1)
    )
    errors = np.radians(level * (slow + jitter))
    steps = np.diff(root, axis=1, prepend=root[:, :1])[:, :, None] * by_window(0.8, 1.15)
    steps += noise(1, 2, 20) * by_window(0, 0.005)
    path = steps.cumsum(1) + level * noise(1, 0.2, 1) * by_window(0, 0.005)
    return rotations @ rotvec_to_matrix(errors).astype(np.float32), path[:, :, 0], errors


def init_motion_network(features: int, width: int, outputs: int) -> Any:
    """A module whose named parameters are weights for `run_tcn`."""

    def layer(matrix: Any, has_bias: bool = False) -> Any:
        return torch.nn.ParameterDict({"matrix": matrix} | ({"bias": torch.zeros(matrix.shape[1])} if has_bias else {}))

    network = torch.nn.ModuleDict({"enter": layer(torch.randn(features, width) / features**0.5, True)})
    for index in range(len(DILATIONS)):
        taps = {
            tap: layer(torch.randn(width, width) / (3 * width) ** 0.5, tap == "now")
            for tap in ("before", "now", "after")
        }
        network[f"block{index}"] = torch.nn.ModuleDict(taps | {"out": layer(torch.zeros(width, width))})
    network["leave"] = layer(torch.zeros(width, outputs), True)
    return network
