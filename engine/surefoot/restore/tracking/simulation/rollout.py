"""One run through a clip: all that was done, and what came of it."""

from dataclasses import dataclass

import numpy as np

from ....core.physics_report import MAX_MEAN_RESIDUAL_BW, MAX_RESIDUAL_BW, MAX_TRACKING_ERROR_MM
from ..controller.layout import ACTIONS, DOFS, SIM_STATE, STEPS_PER_FRAME
from .batched_sim import OUTCOME

GENTLE_RESIDUAL, FIRM_RESIDUAL = 0.099, MAX_RESIDUAL_BW - 0.001
"""Bounds on the helper, in body weights."""


@dataclass(frozen=True)
class Rollout:
    """A row for each frame. `simulated` is False where the target stands in.

    `bounds`, `actions` and `controls` lead from a frame to the next; `outcomes` are of the way to a frame.
    """

    states: np.ndarray
    outcomes: np.ndarray
    simulated: np.ndarray
    bounds: np.ndarray
    actions: np.ndarray
    controls: np.ndarray

    @classmethod
    def blank(cls, bounds: np.ndarray) -> "Rollout":
        count = len(bounds)
        actions, controls = np.zeros((count, ACTIONS)), np.zeros((count, STEPS_PER_FRAME, DOFS))
        return cls(
            np.zeros(count, SIM_STATE), np.zeros(count, OUTCOME), np.ones(count, bool), bounds.copy(), actions, controls
        )

    @property
    def residual_bw(self) -> np.ndarray:
        return self.outcomes["help"]

    @property
    def tracking_error_mm(self) -> float:
        return 1000 * float(self.outcomes["pose_error"].sum()) / max(int(self.simulated.sum()), 1)

    @property
    def succeeded(self) -> bool:
        within_bounds = self.residual_bw.max() <= MAX_RESIDUAL_BW and self.residual_bw.mean() <= MAX_MEAN_RESIDUAL_BW
        human = self.outcomes["torque_share"].max() <= 1
        return bool(self.simulated.all() and within_bounds and human and self.tracking_error_mm < MAX_TRACKING_ERROR_MM)
