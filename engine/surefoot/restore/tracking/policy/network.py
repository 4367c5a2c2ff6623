"""The policy's networks. The engine runs them in numpy; only learning needs torch.

A *decision* is the actor's output, of about unit size. An *action* is a decision scaled to the controller's units. The
constants here are part of what a trained policy's file means, so inputs and outputs may only be added, at the end.
"""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from ....core.errors import SurefootError
from ....core.nn import Weights, load_weights, run_mlp

Policy = Weights
"""The layers of an `actor` and a `critic`, and `log_spread` (18,), the log standard deviation of the exploration."""

DECISION_FRAMES = 3
"""An action is held for so many frames. The controller still reacts at every step."""
ACTION_SCALES = np.array([
    0.2, 0.2, 0.3, 0.05, 0.05, 0.04, 0.03, 0.03, 0.015, 0.03, 0.03, 0.015, 1.5, 1.2, 1.2, 0.8, 1.0, 0.8,
])  # fmt: skip
"""The action for a decision of 1. `controller/layout.py` lists an action's parts."""
MAX_DECISION = 3.0
FIRST_SIZES = {171: 194, 15: 18}
"""A policy of release 0.1.0 has fewer inputs and outputs. It reads nothing from the others, and leaves them at 0."""
VALUE_SCALE = 3.0
"""The value, in rewards, for a critic's output of 1."""


def run_actor(policy: Policy, observations: Any) -> Any:
    return run_mlp(policy, "actor", observations)


def run_critic(policy: Policy, observations: Any) -> Any:
    """The values, in units of `VALUE_SCALE`."""
    return run_mlp(policy, "critic", observations)[..., 0]


def decisions_to_actions(decisions: np.ndarray) -> np.ndarray:
    return decisions.clip(-MAX_DECISION, MAX_DECISION) * ACTION_SCALES


def load_policy(path: Path | None = None) -> Policy:
    """The shipped policy, or the one that the training recipe wrote to `path`."""
    shipped = load_weights("policy")
    if path is None:
        return shipped
    try:
        with np.load(path) as file:
            policy = {name: _widen(file[name].astype(np.float32)) for name in shipped}
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        policy = {}
    if not policy or any(
        each.shape != shipped[name].shape or not np.isfinite(each).all() for name, each in policy.items()
    ):
        raise SurefootError(f"{path} is not a policy. Give the file that `python -m surefoot.training.policy` wrote.")
    return policy


def _widen(weights: np.ndarray) -> np.ndarray:
    return np.pad(weights, [(0, FIRST_SIZES.get(size, size) - size) for size in weights.shape])
