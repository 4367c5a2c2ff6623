"""The record of one run through a clip."""

from dataclasses import dataclass

import numpy as np

from ....core.physics_report import (
    MAX_MEAN_RESIDUAL_BW,
    MAX_RESIDUAL_BW,
    MAX_TRACKING_ERROR_MM,
    MEAN_RESIDUAL_LIMIT,
    TRACKING_LIMIT,
)
from ..controller.layout import ACTIONS, DOFS, SIM_STATE, STEPS_PER_FRAME
from .batched_sim import READINGS
from .outcomes import OUTCOME

GENTLE_RESIDUAL, FIRM_RESIDUAL = 0.099, MAX_RESIDUAL_BW - 0.001
"""The two limits on the residual wrench, in body weights. The report marks frames that needed more than the first."""


@dataclass(frozen=True)
class Rollout:
    """Each array has a row for each frame.

    states: `SIM_STATE` records. Where `simulated` is False, they hold the target's pose.
    outcomes: `OUTCOME` records, of the steps that led to the frame.
    residual_limits, actions, controls, readings: of the steps that lead to the next frame, as in `BatchedSim.advance`.
    """

    states: np.ndarray
    outcomes: np.ndarray
    simulated: np.ndarray
    residual_limits: np.ndarray
    actions: np.ndarray
    controls: np.ndarray
    readings: np.ndarray

    @classmethod
    def blank(cls, residual_limits: np.ndarray, control_count: int = DOFS) -> "Rollout":
        count = len(residual_limits)
        return cls(
            states=np.zeros(count, SIM_STATE),
            outcomes=np.zeros(count, OUTCOME),
            simulated=np.ones(count, bool),
            residual_limits=residual_limits.copy(),
            actions=np.zeros((count, ACTIONS)),
            controls=np.zeros((count, STEPS_PER_FRAME, control_count)),
            readings=np.zeros((count, STEPS_PER_FRAME, READINGS), np.float32),
        )

    @property
    def residual_bw(self) -> np.ndarray:
        """(T,) the size of the residual wrench, in body weights."""
        return self.outcomes["residual_bw"]

    @property
    def tracking_error_mm(self) -> float:
        """The mean pose error of the simulated frames."""
        return 1000 * float(self.outcomes["pose_error"].sum()) / max(int(self.simulated.sum()), 1)

    @property
    def exceeded_limits(self) -> list[str]:
        """The torques and the peak residual are not among them, because the simulator enforces those limits."""
        exceeded = {
            MEAN_RESIDUAL_LIMIT: self.residual_bw.mean() > MAX_MEAN_RESIDUAL_BW,
            TRACKING_LIMIT: self.tracking_error_mm >= MAX_TRACKING_ERROR_MM,
        }
        return [limit for limit, is_exceeded in exceeded.items() if is_exceeded]

    @property
    def succeeded(self) -> bool:
        return bool(self.simulated.all()) and not self.exceeded_limits
