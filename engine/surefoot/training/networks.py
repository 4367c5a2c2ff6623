"""Initial weights for the layers of `core.nn`, and the tensor helpers that losses share."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from ..core.nn import Weights
from ..restore.repair.inbetweening import unet
from ..restore.repair.inbetweening.conditions import STATE_WIDTH
from ..restore.repair.tcn import DILATIONS


def init_dense(name: str, inputs: int, outputs: int, gain: float = 1.0, bias: bool = True) -> dict[str, Any]:
    """A layer for `run_dense`: a zero bias, and a matrix that scales inputs of unit variance by about `gain`."""
    matrix = torch.randn(inputs, outputs) * gain / inputs**0.5 if gain else torch.zeros(inputs, outputs)
    return {f"{name}.matrix": matrix} | ({f"{name}.bias": torch.zeros(outputs)} if bias else {})


def init_mlp(name: str, widths: Sequence[int], gain: float = 1.0) -> dict[str, Any]:
    """Layers for `run_mlp`. `widths` run from the input to the output."""
    weights: dict[str, Any] = {}
    for index, (inputs, outputs) in enumerate(pairwise(widths)):
        weights |= init_dense(f"{name}{index}", inputs, outputs, gain)
    return weights


def init_tcn(features: int, width: int, outputs: int) -> dict[str, Any]:
    """Layers for `run_tcn`. Each residual block starts as the identity, and the output starts at zero."""
    weights = init_dense("enter", features, width)
    for index in range(len(DILATIONS)):
        for tap in ("before", "now", "after"):
            weights |= init_dense(f"block{index}.{tap}", width, width, gain=3**-0.5, bias=tap == "now")
        weights |= init_dense(f"block{index}.out", width, width, gain=0, bias=False)
    return weights | init_dense("leave", width, outputs, gain=0)


def init_unet() -> dict[str, Any]:
    """Layers for `run_unet`. Each residual block starts as the identity, and the output at zero."""
    width, gain = unet.WIDTH, 3**-0.5
    weights = init_dense("enter", 2 * unet.INPUT_WIDTH, width, gain)
    weights |= init_dense("enter_world", 2 * unet.WORLD_WIDTH, width, gain=0, bias=False)
    for level in range(unet.LEVELS):
        weights |= init_dense(f"shrink{level}", 2 * width, width, gain)
        weights |= init_dense(f"grow{level}", width, 2 * width, gain)
    for block in (f"{name}.{index}" for name, count in unet.BLOCKS.items() for index in range(count)):
        weights |= init_dense(f"{block}.mix", 3 * width, 2 * unet.GATES, gain)
        weights |= init_dense(f"{block}.out", unet.GATES, width, gain=0, bias=False)
    return weights | init_dense("leave", width, 2 * STATE_WIDTH, gain=0)


def make_trainable(weights: Weights, device: Any = "cpu") -> Weights:
    return {name: tensor.to(device).requires_grad_() for name, tensor in weights.items()}


def to_tensor(values: np.ndarray, device: Any = "cpu") -> Any:
    """`values` as a contiguous tensor in single precision."""
    return torch.from_numpy(np.array(values, np.float32, order="C")).to(device)


def smooth_norm(vectors: Any, floor: float = 1e-3) -> Any:
    """Lengths along the last axis, rounded off below `floor` so that they have a gradient at zero."""
    return ((vectors**2).sum(-1) + floor**2) ** 0.5
