"""The temporal convolutional network (TCN) that the flaw detector and the denoiser share, each with its own weights."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.motion.motion import Motion
from ...core.nn import Weights, load_weights, run_dense, run_dilated_block

DILATIONS = (1, 2, 4, 8, 14, 3)
REACH = sum(DILATIONS)
"""Frames that the network sees ahead and behind."""
_FRAMES_AT_ONCE = 2000

FeatureFunction = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""(B, T, F) from rotations (B, T, 22, 3, 3), the root (B, T, 3) and offsets (B, 22, 3), of adults at `NATIVE_FPS`."""


def get_library(values: Any) -> Any:
    """numpy or torch, for the functions that both have under one name."""
    if isinstance(values, np.ndarray):
        return np
    import torch

    return torch


def run_tcn(weights: Weights, features: Any) -> Any:
    """(T, ..., outputs) for `features` (T, ..., F), as an array or a tensor."""
    values = run_dense(weights, "enter", features)
    for index, dilation in enumerate(DILATIONS):
        values = run_dilated_block(weights, f"block{index}", values, dilation, zero_pad=True)
    return run_dense(weights, "leave", values)


def run_on_motion(name: str, compute_features: FeatureFunction, motion: Motion) -> np.ndarray:
    """(T, outputs) of models/NAME.npz, for a motion at about `NATIVE_FPS`. Long clips run in overlapping windows."""
    size, outputs = motion.skeleton.size, []
    for start in range(0, len(motion), _FRAMES_AT_ONCE):
        first = max(start - 2 * REACH, 0)  # twice, because the features also read nearby frames
        window = slice(first, start + _FRAMES_AT_ONCE + 2 * REACH)
        arrays = motion.rotations[window], motion.root[window] / size, motion.skeleton.offsets / size
        features = compute_features(*(array[None] for array in arrays))[0]
        outputs.append(run_tcn(load_weights(name), features)[start - first :][:_FRAMES_AT_ONCE])
    return np.concatenate(outputs).astype(float)
