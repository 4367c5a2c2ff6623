"""The shipped models' weights."""

from functools import cache
from pathlib import Path

import numpy as np

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel and the add-on carry models/ inside the package; a checkout has it at the top.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parents[1] / "models"


@cache
def load_weights(name: str) -> dict[str, np.ndarray]:
    """The arrays of models/NAME.npz, with half precision widened to single. Callers share them, and change none."""
    with np.load((MODELS / name).with_suffix(".npz")) as file:
        return {key: array.astype(np.float32) if array.dtype == np.float16 else array for key, array in file.items()}
