"""What the policy sees, in the frame of the target's heading: how the body is off, and what the target does next."""

import numpy as np

from ...core.motion.body import GRAVITY, Body
from ...core.motion.skeleton import JOINT
from ..control import gains
from ..control.records import POINTS, QPOS
from ..simulate.course import Course

AHEAD = (0, 2, 5, 9, 15)
"""Frames."""
FEET = [JOINT["left_foot"], JOINT["right_foot"]]
_OTHER_ENDS = [JOINT["head"], JOINT["left_wrist"], JOINT["right_wrist"]]
# The sizes at which errors start to matter: of place, turn, speed, spin, unmet force and torque, and the helper's.
_SCALES = np.array([0.02, 0.002, 0.08, 0.015, 20.0, 20.0, 0.05, 0.02, 0.015, 0.015, 0.015, 0.015])[:, None]


def in_heading(vectors: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """(N, 3 K) for world vectors (N, K, 3)."""
    (cosine, sine), x, y = headings.T[..., None], vectors[..., 0], vectors[..., 1]
    return np.concatenate([cosine * x + sine * y, cosine * y - sine * x, vectors[..., 2]], axis=1)


class Observer:
    def __init__(self, course: Course) -> None:
        self._headings = course.frames["heading"]
        self._foresight = _foresight(course).astype(np.float32)

    def __call__(self, states: np.ndarray, frames: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        offsets = states["offsets"]
        wholes = [states[name].reshape(-1, 2, 3) for name in ("errors", "lags", "multipliers", "help")]
        vectors = np.concatenate([*wholes, offsets[:, [*FEET, JOINT["head"]]] - offsets[:, :1], offsets[:, :1]], axis=1)
        vectors[:, -1, :2] += states["drift"]
        errors = np.arcsinh(in_heading(vectors / _SCALES, self._headings[frames]))
        allowed = np.stack([bounds > 0, 4 * bounds, 10 * np.sqrt(states["turn_error"])], axis=1)
        return np.concatenate([errors, states["touches"] / 4, allowed, self._foresight[frames]], 1, dtype=np.float32)


def _foresight(course: Course) -> np.ndarray:
    foot_points = Body(course.targets[0].skeleton).foot_points
    table, now = course.frames, np.arange(len(course.frames))
    points = table["curves"][:, 0, QPOS:].reshape(-1, POINTS, 3)
    down = points[..., 2] - table["resting"] < gains.DOWN_HEIGHT
    heels_and_balls = down[:, foot_points].reshape(-1, 2, 3, 2).any(3)[..., :2].reshape(-1, 4)
    flags = np.column_stack([heels_and_balls, np.delete(down, foot_points, 1).any(1), ~down.any(1)])
    centre, pushes = table["centre"][:, None], (table["push_before"] + table["push_after"]) / (2 * GRAVITY)
    ground = (table["resting"] - table["radii"])[:, foot_points.ravel()].min(1)[:, None]
    vectors = [2 * (table["joints"][:, _OTHER_ENDS] - centre), table["momentum"].reshape(-1, 2, 3) * [[0.6], [4.0]]]
    scalars = [2 * (table["centre"][:, 2:] - ground) - 1.8, table["about_to_fly"][:, None]]
    for frames in AHEAD:
        later = np.minimum(now + frames, course.ends[course.clips])
        feet = table["joints"][:, FEET][later] - ground[..., None] * [0, 0, 1]
        vectors += [(feet - centre[later] * [1, 1, 0]) * 3, np.arcsinh(pushes[later].reshape(-1, 2, 3) * [[2], [12]])]
        scalars.append(flags[later] - 0.5)
    return np.concatenate([in_heading(np.concatenate(vectors, axis=1), table["heading"]), *scalars], axis=1)
