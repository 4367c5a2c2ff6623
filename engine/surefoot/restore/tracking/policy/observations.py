"""What the policy sees, in the frame of the target's heading: how the body is off, and what the target does next."""

import numpy as np

from ....core.motion.skeleton import JOINT
from ..simulation.targets import TargetTable
from .target_observations import FEET, compute_target_observations, world_to_heading

# The sizes at which errors start to matter: of place, turn, speed, spin, unmet force and torque, and the helper's.
_SCALES = np.array([0.02, 0.002, 0.08, 0.015, 20.0, 20.0, 0.05, 0.02, 0.015, 0.015, 0.015, 0.015])[:, None]


class Observer:
    def __init__(self, course: TargetTable) -> None:
        self._headings = course.frames["heading"]
        self._foresight = compute_target_observations(course)

    def __call__(self, states: np.ndarray, frames: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        offsets = states["offsets"]
        wholes = [states[name].reshape(-1, 2, 3) for name in ("errors", "lags", "multipliers", "help")]
        vectors = np.concatenate([*wholes, offsets[:, [*FEET, JOINT["head"]]] - offsets[:, :1], offsets[:, :1]], axis=1)
        vectors[:, -1, :2] += states["drift"]
        errors = np.arcsinh(world_to_heading(vectors / _SCALES, self._headings[frames]))
        allowed = np.stack([bounds > 0, 4 * bounds, 10 * np.sqrt(states["turn_error"])], axis=1)
        return np.concatenate([errors, states["touches"] / 4, allowed, self._foresight[frames]], 1, dtype=np.float32)
