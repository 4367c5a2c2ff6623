"""A 1D UNet over time, on arrays or tensors. Convolutions are dense layers, which CPUs run several times faster."""

from typing import Any

from ....core.nn import Weights, relu, run_dense
from ..keypoints import KEYPOINT_JOINTS
from ..parts import PART_NAMES
from ..tcn import get_library
from .conditions import POSE_WIDTH, STATE_WIDTH, Conditions

WIDTH, GATES = 256, 160
LEVELS = 2
"""How often the frames are halved between the first layer and the bottom."""
BLOCKS = {"down0": 1, "down1": 2, "bottom": 3, "up0": 2, "up1": 2}
WINDOW_FRAMES, STRIDE = 56, 8
"""The network is trained on windows of `WINDOW_FRAMES`, and takes any multiple of `STRIDE`."""
_KEYPOINTS = len(KEYPOINT_JOINTS)
_CONTEXT_WIDTH = 2 * POSE_WIDTH + 9 + 3 * len(PART_NAMES)
INPUT_WIDTH = STATE_WIDTH + 2 + _CONTEXT_WIDTH + 4 * _KEYPOINTS + 3
WORLD_WIDTH = 6 * _KEYPOINTS
_NORM_EPSILON = 1e-5


def run_unet(weights: Weights, noisy: Any, signal: Any, conditions: Conditions) -> Any:
    """The clean state (B, T, STATE_WIDTH), from `noisy`, which is `signal` (B, 1, 1) times it plus noise."""
    library = get_library(noisy)
    levels = [2 * level * library.ones_like(noisy[..., :1]) for level in (signal, (1 - signal**2) ** 0.5)]
    inputs = [signal * noisy, *levels, conditions.context, conditions.keypoints]
    values, skips = run_dense(weights, "enter", _pair_frames(library.concatenate(inputs, axis=-1))), []
    values = values + run_dense(weights, "enter_world", _pair_frames(conditions.world))
    for level in range(LEVELS):
        skips.append(_run_blocks(weights, f"down{level}", values))
        values = run_dense(weights, f"shrink{level}", _pair_frames(skips[-1]))
    values = _run_blocks(weights, "bottom", values)
    for level in range(LEVELS):
        grown = _unpair_frames(run_dense(weights, f"grow{level}", values))
        values = _run_blocks(weights, f"up{level}", grown + skips.pop())
    return _unpair_frames(run_dense(weights, "leave", values)) + signal**3 * noisy


def _run_blocks(weights: Weights, name: str, values: Any) -> Any:
    """Residual blocks: layer norm, a three-tap convolution, a ReLU-gated linear unit, and a dense layer."""
    library = get_library(values)
    for index in range(BLOCKS[name]):
        centred = values - values.mean(-1)[..., None]
        normal = centred / ((centred**2).mean(-1)[..., None] + _NORM_EPSILON) ** 0.5
        edge = library.zeros_like(normal[:, :1])
        padded = library.concatenate([edge, normal, edge], axis=1)
        taps = library.concatenate([padded[:, :-2], normal, padded[:, 2:]], axis=-1)
        mixed = run_dense(weights, f"{name}.{index}.mix", taps)
        values = values + run_dense(weights, f"{name}.{index}.out", relu(mixed[..., :GATES]) * mixed[..., GATES:])
    return values


def _pair_frames(values: Any) -> Any:
    """Half as many frames, twice as wide."""
    return values.reshape(len(values), values.shape[1] // 2, -1)


def _unpair_frames(values: Any) -> Any:
    return values.reshape(len(values), values.shape[1] * 2, -1)
