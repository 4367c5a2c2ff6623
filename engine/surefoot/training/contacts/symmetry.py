"""Weights that treat left and right alike, exactly.

Mirroring a motion reorders the network's inputs and flips some signs. If it also exchanges the two halves of every
hidden layer, and each weight equals its mirror image, a mirrored motion gets the mirrored answer. That also halves
the free weights, and every example teaches both sides.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from ...core.nn import Weights
from ...restore.contacts.parts import PART_NAMES

_OTHER_SIDE = {"left": "right", "right": "left"}
MIRRORED_PARTS = np.array(
    [PART_NAMES.index("_".join(_OTHER_SIDE.get(word, word) for word in name.split("_"))) for name in PART_NAMES]
)
_MIRRORED_VECTORS = np.array([1, 0, 3, 2, 4, 6, 5, 8, 7, 9, 10])
"""The whole body's features begin with these vectors in the body's axes: nine joints, and up for pelvis and chest."""


def list_symmetrisers(weights: Weights) -> dict[str, Callable[[Any], Any]]:
    """For each weight that mirroring changes, the function that averages it, or its gradient, with its mirror image."""
    (features, width), device = weights["whole.matrix"].shape, weights["whole.matrix"].device

    def reorder(blocks: np.ndarray, length: int) -> Any:
        return torch.arange(length, device=device).reshape(len(blocks), -1)[blocks].ravel()

    vectors = 3 * len(_MIRRORED_VECTORS)
    hidden = reorder(np.array([1, 0]), width)
    whole = torch.cat([reorder(_MIRRORED_VECTORS, vectors), torch.arange(vectors, features, device=device)])
    signs = torch.ones(features, 1, device=device)
    signs[:vectors:3] = -1
    context = reorder(MIRRORED_PARTS, len(weights["context.bias"]))
    orders = {
        "whole": (whole, hidden),
        "all_parts": (reorder(MIRRORED_PARTS, len(weights["all_parts.matrix"])), hidden),
        "context": (hidden, context),
        "flight": (hidden, [0]),
    }

    def symmetrise(layer: str, values: Any) -> Any:
        rows, columns = orders.get(layer, (hidden, hidden))
        if values.ndim == 1:
            return (values + values[columns]) / 2
        return (values + values[rows][:, columns] * (signs if layer == "whole" else 1)) / 2

    layers = {name: name.rpartition(".")[0] for name in weights}
    return {name: partial(symmetrise, layer) for name, layer in layers.items() if layer in orders or "body" in layer}
