"""Resamples an optimised motion without moving its planted feet."""

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import compute_spline_slopes, sample_motion, sample_spline
from ...core.motion.rotations import transpose
from ...core.motion.skeleton import JOINT_NAMES
from ...core.scene.body import Body
from .linearisation import TURN_JOINTS, UNKNOWNS, Linearisation

RESTING_HEIGHT = 0.004
"""Metres. A point lower than this rests on the ground."""
IK_DAMPING = 0.02
"""Metres of error at the foot that cost as much as a radian at a joint. It keeps a straight knee from snapping."""
_LEG_UNKNOWNS = [
    3 + index
    for index, joint in enumerate(TURN_JOINTS)
    if JOINT_NAMES[joint].endswith(("hip", "knee", "ankle", "foot"))
]


def fit_resting_slopes(points: np.ndarray, heights: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The spline `slopes` of `points` (T, N, 3), with a resting point's taken only from its frames on the ground."""
    low = heights < RESTING_HEIGHT
    resting = np.pad(low[1:] & low[:-1], ((1, 1), (0, 0)))
    steps = np.pad(np.diff(points, axis=0), ((1, 1), (0, 0), (0, 0))) * resting[..., None]
    sides = (resting[1:].astype(int) + resting[:-1])[..., None]
    return np.where(sides > 0, (steps[1:] + steps[:-1]) / np.maximum(sides, 1), slopes)


def resample_planted(motion: Motion, frames: np.ndarray, fps: float, levels: np.ndarray | float = 0.0) -> Motion:
    """Like `sample_motion`, but planted feet stay still. `levels` (T, 42) are the ground under each point.

    A spline through the joints would dip each foot into the floor just before it lifts and just after it lands.
    """
    body = Body(motion.skeleton)
    feet = body.foot_points.ravel()
    points = body.points(motion)
    plain = compute_spline_slopes(points[:, feet])
    slopes = fit_resting_slopes(points[:, feet], (body.heights(points) - levels)[:, feet], plain) - plain
    corrections = sample_spline(np.zeros_like(slopes), np.clip(frames, 0, len(motion) - 1), slopes)

    pose = Linearisation(body, sample_motion(motion, frames, fps))
    rows = np.repeat(feet, 3)
    jacobian = pose.jacobian(body.point_joints[rows], pose.points[:, rows], np.tile(np.eye(3), (len(feet), 1)))
    jacobian = jacobian[..., _LEG_UNKNOWNS]
    normal = transpose(jacobian) @ jacobian + IK_DAMPING**2 * np.eye(len(_LEG_UNKNOWNS))
    step = np.zeros((len(frames), UNKNOWNS))
    gradient = transpose(jacobian) @ corrections.reshape(len(frames), -1, 1)
    step[:, _LEG_UNKNOWNS] = np.linalg.solve(normal, gradient)[..., 0]
    return pose.stepped(step).motion
