"""The shipped networks' weights, and the layers that run them.

Each layer takes numpy arrays or torch tensors. So training and the engine share one forward pass, and neither Blender
nor a plain restore imports torch. A layer named NAME reads `NAME.matrix` (inputs, outputs) and `NAME.bias` (outputs,).
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

Weights = Mapping[str, Any]
"""A network's arrays or tensors, by name."""

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel and the add-on carry models/ inside the package; a checkout has it at the top.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parents[1] / "models"


@cache
def load_weights(name: str) -> dict[str, np.ndarray]:
    """The arrays of models/NAME.npz, with half precision widened to single. They are shared, so change none."""
    with np.load((MODELS / name).with_suffix(".npz")) as file:
        return {key: array.astype(np.float32) if array.dtype == np.float16 else array for key, array in file.items()}


def relu(values: Any) -> Any:
    return np.maximum(values, 0) if isinstance(values, np.ndarray) else values.relu()


def sigmoid(logits: Any) -> Any:
    """Written with tanh, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(logits / 2) if isinstance(logits, np.ndarray) else logits.sigmoid()


def run_dense(weights: Weights, name: str, values: Any) -> Any:
    """A linear layer over the last axis. It need not have a bias."""
    outputs, bias = values @ weights[f"{name}.matrix"], weights.get(f"{name}.bias")
    return outputs if bias is None else outputs + bias


def run_mlp(weights: Weights, name: str, values: Any) -> Any:
    """The dense layers NAME0, NAME1 and so on, with a ReLU between each two."""
    values, index = run_dense(weights, f"{name}0", values), 1
    while f"{name}{index}.matrix" in weights:
        values, index = run_dense(weights, f"{name}{index}", relu(values)), index + 1
    return values


def run_dilated_block(
    weights: Weights,
    name: str,
    values: Any,
    dilation: int,
    zero_pad: bool = False,
    dropout: Callable[[Any], Any] | None = None,
) -> Any:
    """A residual block over `values` (T, ..., C): a three-tap dilated convolution in time, a ReLU and a dense layer.

    The taps are the layers `NAME.before`, `NAME.now` and `NAME.after`, and the last layer is `NAME.out`.
    With `zero_pad` the result has T frames. Otherwise it lacks `dilation` frames at each end.
    """
    if zero_pad:
        hidden = run_dense(weights, f"{name}.now", values)
        hidden[dilation:] += run_dense(weights, f"{name}.before", values[:-dilation])
        hidden[:-dilation] += run_dense(weights, f"{name}.after", values[dilation:])
    else:
        before, values, after = values[: -2 * dilation], values[dilation:-dilation], values[2 * dilation :]
        hidden = run_dense(weights, f"{name}.now", values) + run_dense(weights, f"{name}.before", before)
        hidden = hidden + run_dense(weights, f"{name}.after", after)
    return values + run_dense(weights, f"{name}.out", dropout(relu(hidden)) if dropout else relu(hidden))
