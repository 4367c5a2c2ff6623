"""The policy's weights. The engine runs them in numpy, and only learning needs torch."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ....core.errors import SurefootError
from ....core.nn import load_weights, run_mlp

Policy = Mapping[str, Any]
"""The layers of an `actor` and a `critic`, and `log_spread` (actions,), the actor's exploration."""

DECISION_FRAMES = 3
"""An action is held for so many frames. The controller under it reacts at every step."""
ACTION_SIZES = np.array([0.2, 0.2, 0.3, 0.05, 0.05, 0.04, 0.03, 0.03, 0.015, 0.03, 0.03, 0.015, 1.5, 1.2, 1.2])
"""What one unit of the actor's output is worth."""
LARGEST_ACTION = 3.0


def run_actor(policy: Policy, observations: Any) -> Any:
    return run_mlp(policy, "actor", observations)


def decisions_to_actions(decisions: np.ndarray) -> np.ndarray:
    return decisions.clip(-LARGEST_ACTION, LARGEST_ACTION) * ACTION_SIZES


def load_policy(path: Path | None = None) -> Policy:
    """The shipped policy, or one that the recipe wrote."""
    shipped = load_weights("policy")
    if path is None:
        return shipped
    try:
        with np.load(path) as file:
            policy = {name: file[name].astype(np.float32) for name in shipped}
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        policy = {}
    if not policy or any(
        each.shape != shipped[name].shape or not np.isfinite(each).all() for name, each in policy.items()
    ):
        raise SurefootError(f"{path} is not a policy. Give the file that `python -m surefoot.training.policy` wrote.")
    return policy
