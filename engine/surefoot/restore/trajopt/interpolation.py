"""A physical motion between its frames."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_motion
from ...core.motion.rotations import transpose
from ...core.motion.skeleton import JOINT_NAMES
from ...core.scene.body import Body
from .linearisation import TURN_JOINTS, UNKNOWNS, Linearisation

RESTING_HEIGHT = 0.004
"""Metres."""
IK_DAMPING = 0.02
"""Metres at the foot that are worth a radian at a joint. It keeps a straight knee from snapping."""
_LEG_UNKNOWNS = [
    3 + index
    for index, joint in enumerate(TURN_JOINTS)
    if JOINT_NAMES[joint].endswith(("hip", "knee", "ankle", "foot"))
]


def fit_resting_slopes(points: np.ndarray, heights: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """A spline's `slopes` for `points` (T, N, 3), but a point that rests goes only by its frames on the floor."""
    low = heights < RESTING_HEIGHT
    resting = np.pad(low[1:] & low[:-1], ((1, 1), (0, 0)))
    steps = np.pad(np.diff(points, axis=0), ((1, 1), (0, 0), (0, 0))) * resting[..., None]
    sides = (resting[1:].astype(int) + resting[:-1])[..., None]
    return np.where(sides > 0, (steps[1:] + steps[:-1]) / np.maximum(sides, 1), slopes)


def resample_planted(motion: Motion, frames: np.ndarray, fps: float, levels: np.ndarray | float = 0.0) -> Motion:
    """Like `sample_motion`, but planted feet stay still. `levels` (T, 42) are the ground under each point.

    A spline through the joints would dip each foot into the floor just before it lifts and just after it lands.
    """
    body, keys = Body(motion.skeleton), np.arange(len(motion))
    feet = body.foot_points.ravel()
    points = body.points(motion)
    plain = CubicSpline(keys, points[:, feet], bc_type="natural")(keys, 1)
    slopes = fit_resting_slopes(points[:, feet], (body.heights(points) - levels)[:, feet], plain) - plain
    corrections = CubicHermiteSpline(keys, np.zeros_like(slopes), slopes)(np.clip(frames, 0, keys[-1]))

    pose = Linearisation(body, sample_motion(motion, frames, fps))
    rows = np.repeat(feet, 3)
    jacobian = pose.jacobian(body.point_joints[rows], pose.points[:, rows], np.tile(np.eye(3), (len(feet), 1)))
    jacobian = jacobian[..., _LEG_UNKNOWNS]
    normal = transpose(jacobian) @ jacobian + IK_DAMPING**2 * np.eye(len(_LEG_UNKNOWNS))
    step = np.zeros((len(frames), UNKNOWNS))
    step[:, _LEG_UNKNOWNS] = np.linalg.solve(normal, transpose(jacobian) @ corrections.reshape(len(frames), -1, 1))[
        ..., 0
    ]
    return pose.stepped(step).motion
