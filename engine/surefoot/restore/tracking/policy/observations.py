"""The policy's input: the body's errors, and what the target does next. Vectors are in the target's heading frame.

The order and the scales are part of what a trained policy's file means, so inputs may only be added, at the end.
"""

import numpy as np

from ....core.motion.skeleton import JOINT
from ..simulation.targets import TargetTable
from .target_observations import FEET, compute_limb_observations, compute_target_observations, world_to_heading

_WHOLE_BODY_FIELDS = ("balance_error", "momentum_error", "multipliers", "residual_wrench")
_ERROR_SCALES = np.array([
    0.02, 0.002,  # the centre of mass, and the orientation
    0.08, 0.015,  # linear and angular momentum
    20.0, 20.0,  # the multipliers, which grow with the force and torque that the ground cannot give
    0.05, 0.02,  # the residual force and torque
    0.015, 0.015, 0.015, 0.015,  # each foot and the head relative to the pelvis, and the pelvis
])[:, None]  # fmt: skip
"""The size at which each vector starts to matter."""
_FEEDBACK_SCALES = np.array([[0.1], [0.03]])


class Observer:
    """Computes observations for bodies that track the clips of `table`."""

    def __init__(self, table: TargetTable) -> None:
        self._headings = table.frames["heading"]
        self._ahead, self._limbs_ahead = compute_target_observations(table), compute_limb_observations(table)

    def __call__(self, states: np.ndarray, frames: np.ndarray, residual_limits: np.ndarray) -> np.ndarray:
        """(N, 194) for N states at the table's rows `frames`."""
        joints, pelvis = states["joint_errors"], states["joint_errors"][:, :1]
        whole_body = [states[name].reshape(-1, 2, 3) for name in _WHOLE_BODY_FIELDS]
        vectors = np.concatenate([*whole_body, joints[:, [*FEET, JOINT["head"]]] - pelvis, pelvis], axis=1)
        vectors[:, -1, :2] += states["drift"]
        headings = self._headings[frames]
        errors = np.arcsinh(world_to_heading(vectors / _ERROR_SCALES, headings))
        feedback = np.arcsinh(world_to_heading(states["feedback"].reshape(-1, 2, 3) / _FEEDBACK_SCALES, headings))
        scalars = np.stack([residual_limits > 0, 4 * residual_limits, 10 * np.sqrt(states["rotation_error"])], axis=1)
        parts = errors, states["contact_counts"] / 4, scalars, self._ahead[frames], self._limbs_ahead[frames], feedback
        return np.concatenate([*parts, states["saturated_motors"][:, None] / 3], axis=1, dtype=np.float32)
