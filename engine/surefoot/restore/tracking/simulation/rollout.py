"""The record of one run through a clip."""

from dataclasses import dataclass

import numpy as np

from ....core.physics_report import MAX_MEAN_RESIDUAL_BW, MAX_RESIDUAL_BW, MAX_TRACKING_ERROR_MM
from ....core.runs import find_runs
from ..controller.layout import ACTIONS, DOFS, SIM_STATE, STEPS_PER_FRAME
from .batched_sim import READINGS
from .outcomes import OUTCOME

GENTLE_RESIDUAL, FIRM_RESIDUAL = 0.099, MAX_RESIDUAL_BW - 0.001
"""The two limits on the residual wrench, in body weights. The report marks frames that needed more than the first."""
RESIDUAL_OVERLOAD_FRAMES, TORQUE_OVERLOAD_FRAMES = 3, 15
"""A clip fails if it wants more than the limit for so long. Every hard landing does so for a moment."""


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
    def blank(cls, residual_limits: np.ndarray) -> "Rollout":
        count = len(residual_limits)
        return cls(
            states=np.zeros(count, SIM_STATE),
            outcomes=np.zeros(count, OUTCOME),
            simulated=np.ones(count, bool),
            residual_limits=residual_limits.copy(),
            actions=np.zeros((count, ACTIONS)),
            controls=np.zeros((count, STEPS_PER_FRAME, DOFS)),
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
        """No torque or residual is applied past its limit, so those two are judged by what the controller wanted."""
        outcomes = self.outcomes
        exceeded = {
            "peak helping force": _lasts(outcomes["wanted_residual_bw"] > MAX_RESIDUAL_BW, RESIDUAL_OVERLOAD_FRAMES),
            "mean helping force": self.residual_bw.mean() > MAX_MEAN_RESIDUAL_BW,
            "joint torque": _lasts(outcomes["wanted_torque_share"] > 1, TORQUE_OVERLOAD_FRAMES),
            "tracking error": self.tracking_error_mm >= MAX_TRACKING_ERROR_MM,
        }
        return [limit for limit, is_exceeded in exceeded.items() if is_exceeded]

    @property
    def succeeded(self) -> bool:
        return bool(self.simulated.all()) and not self.exceeded_limits


def _lasts(marked: np.ndarray, frames: int) -> bool:
    return any(stop - start >= frames for start, stop in find_runs(marked))
