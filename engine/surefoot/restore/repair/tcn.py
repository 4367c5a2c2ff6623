"""The design that the flaw detector and the polisher share: dilated convolutions over a capture's features.

One forward pass serves torch tensors in training and numpy arrays in the engine, so a sound clip never waits for torch.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...core.motion.motion import Motion
from ...core.nn import load_weights

DILATIONS = (1, 2, 4, 8, 14, 3)
REACH = sum(DILATIONS)
_FRAMES_AT_ONCE = 2000

FeatureFunction = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""(B, T, F) from the rotations, root and skeletons' offsets of windows of an adult-sized body at 30 fps."""


def run_tcn(weights: Mapping[str, Any], features: Any) -> Any:
    """(T, ..., outputs) for `features` (T, ..., F)."""
    values = features @ weights["enter"] + weights["enter_bias"]
    for index, step in enumerate(DILATIONS):
        mixed = values @ weights[f"now{index}"] + weights[f"bias{index}"]
        mixed[step:] += values[:-step] @ weights[f"before{index}"]
        mixed[:-step] += values[step:] @ weights[f"after{index}"]
        values = values + mixed.clip(min=0) @ weights[f"out{index}"]
    return values @ weights["leave"] + weights["leave_bias"]


def run_on_motion(name: str, features_of: FeatureFunction, motion: Motion) -> np.ndarray:
    """(T, outputs) of models/NAME.npz, for a motion at about 30 fps."""
    size, outputs = motion.skeleton.size, []
    for start in range(0, len(motion), _FRAMES_AT_ONCE):
        first = max(start - 2 * REACH, 0)
        window = slice(first, start + _FRAMES_AT_ONCE + 2 * REACH)
        arrays = motion.rotations[window], motion.root[window] / size, motion.skeleton.offsets / size
        features = features_of(*(array[None] for array in arrays))[0]
        outputs.append(run_tcn(load_weights(name), features)[start - first :][:_FRAMES_AT_ONCE])
    return np.concatenate(outputs).astype(float)
