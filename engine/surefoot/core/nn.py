"""The shipped models' weights.

A plain stack of dense layers. One forward pass serves torch tensors in training and numpy arrays in use.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel and the add-on carry models/ inside the package; a checkout has it at the top.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parents[1] / "models"


@cache
def load_weights(name: str) -> dict[str, np.ndarray]:
    """The arrays of models/NAME.npz, with half precision widened to single. Callers share them, and change none."""
    with np.load((MODELS / name).with_suffix(".npz")) as file:
        return {key: array.astype(np.float32) if array.dtype == np.float16 else array for key, array in file.items()}


def run_mlp(weights: Mapping[str, Any], stack: str, values: Any) -> Any:
    """Through `STACK0.matrix` and `STACK0.bias`, then `STACK1` and so on, rectified between the layers."""
    index = 0
    while (matrix := weights.get(f"{stack}{index}.matrix")) is not None:
        values = (values.clip(min=0) if index else values) @ matrix + weights[f"{stack}{index}.bias"]
        index += 1
    return values
