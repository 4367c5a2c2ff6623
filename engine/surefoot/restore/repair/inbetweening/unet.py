"""A 1D UNet over time, on arrays or tensors. Convolutions are dense layers, which CPUs run several times faster."""

from typing import Any

import numpy as np

from ....core.nn import Weights, relu, run_dense, run_mlp
from ..keypoints import KEYPOINT_JOINTS
from ..parts import PART_NAMES
from .conditions import POSE_WIDTH, STATE_WIDTH, Conditions
from .mask_features import MASK_WIDTH

WIDTH, GATES = 256, 160
LEVELS = 2
"""How often the frames are halved between the first layer and the bottom."""
BLOCKS = {"down0": 1, "down1": 2, "bottom": 3, "up0": 2, "up1": 2}
WINDOW_FRAMES, STRIDE = 56, 8
"""The network is trained on windows of `WINDOW_FRAMES`, and takes any multiple of `STRIDE`."""
_KEYPOINTS = len(KEYPOINT_JOINTS)
_CONTEXT_WIDTH = 2 * POSE_WIDTH + 9 + 3 * len(PART_NAMES)
_MASK_LATENTS = 16
_CAMERA_WIDTH = (4 * _KEYPOINTS + 3) + (3 * _KEYPOINTS + _MASK_LATENTS + 7)
INPUT_WIDTH = STATE_WIDTH + 2 + _CONTEXT_WIDTH + _CAMERA_WIDTH
MASK_READER_WIDTHS = (MASK_WIDTH + 3 * _KEYPOINTS, 384, 384, 2 * _KEYPOINTS + _MASK_LATENTS)
_NORM_EPSILON = 1e-5


def get_library(values: Any) -> Any:
    """numpy or torch, for the functions that both have under one name."""
    if isinstance(values, np.ndarray):
        return np
    import torch

    return torch


def read_masks(weights: Weights, conditions: Conditions) -> tuple[Any, Any]:
    """The masks' embedding (B, T, C), and the shift (B, T, 12, 2) in the image that they predict for each joint.

    The embedding holds those shifts in the pelvis's frame, as the keypoints' residuals are.
    """
    library, view, has_mask = get_library(conditions.masks), conditions.view, (conditions.masks != 0).any(-1)
    flat = (*has_mask.shape, -1)
    seen = library.concatenate([conditions.masks[has_mask], conditions.projected_joints[has_mask]], axis=-1)
    read = library.zeros_like(conditions.masks[..., : MASK_READER_WIDTHS[-1]])
    read[has_mask] = run_mlp(weights, "mask_reader", seen)
    present = library.ones_like(read[..., :1]) * has_mask[..., None]
    shifts = read[..., _MASK_LATENTS:].reshape(*flat, 2)
    turned = (shifts[..., None] * view[:, :, None]).sum(-2)
    parts = [turned.reshape(flat), read[..., :_MASK_LATENTS], present * view.reshape(flat), present]
    return library.concatenate(parts, axis=-1), shifts


def run_unet(weights: Weights, noisy: Any, signal: Any, conditions: Conditions, mask_embedding: Any) -> Any:
    """The clean state (B, T, STATE_WIDTH), from `noisy`, which is `signal` (B, 1, 1) times it plus noise."""
    library = get_library(noisy)
    levels = [2 * level * library.ones_like(noisy[..., :1]) for level in (signal, (1 - signal**2) ** 0.5)]
    inputs = [signal * noisy, *levels, conditions.context, conditions.keypoints, mask_embedding]
    values, skips = run_dense(weights, "enter", _pair_frames(library.concatenate(inputs, axis=-1))), []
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
