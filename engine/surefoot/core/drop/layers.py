"""A plain stack of dense layers. One forward pass serves torch tensors in training and numpy arrays in use."""

from collections.abc import Mapping
from typing import Any


def run_layers(weights: Mapping[str, Any], stack: str, values: Any) -> Any:
    """Through `STACK0.matrix` and `STACK0.bias`, then `STACK1` and so on, rectified between the layers."""
    index = 0
    while (matrix := weights.get(f"{stack}{index}.matrix")) is not None:
        values = (values.clip(min=0) if index else values) @ matrix + weights[f"{stack}{index}.bias"]
        index += 1
    return values
