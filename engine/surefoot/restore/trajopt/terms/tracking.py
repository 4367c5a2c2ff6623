"""Terms that keep the motion near the reference, and hold pinned and locked joints."""

from collections.abc import Iterator

import numpy as np

from ....core.motion.rotations import matrix_to_rotvec, transpose
from ....core.motion.skeleton import JOINT_NAMES
from ..linearisation import LANDMARKS, SHIFTS, TURN_AXES, TURN_JOINTS, TURNS, UNKNOWNS, Linearisation
from ..problem import Problem
from ..residuals import ACCELERATION, VELOCITY, DiagonalResiduals, PointResiduals, apply_stencil

# Factors on `Tolerances.turn`. Capture sees hands and feet poorly, so they give way first.
_LOOSENESS = {"ankle": 1.5, "foot": 3.0, "wrist": 1.5, "spine1": 0.7, "spine2": 0.7, "spine3": 0.7}
_TURN_SCALE = np.array([_LOOSENESS.get(JOINT_NAMES[joint].split("_")[-1], 1.0) for joint in TURN_JOINTS])


def measure_deviations(problem: Problem, pose: Linearisation) -> np.ndarray:
    """(T, UNKNOWNS) from the reference."""
    reference, motion = problem.reference.motion, pose.motion
    errors = np.empty((len(motion), UNKNOWNS))
    errors[:, SHIFTS] = motion.root - reference.root
    errors[:, TURNS] = matrix_to_rotvec(transpose(reference.rotations) @ motion.rotations)[:, TURN_JOINTS, TURN_AXES]
    return errors


def track_joints_and_root(problem: Problem, pose: Linearisation) -> Iterator[DiagonalResiduals]:
    """Joints stay near the reference's and are corrected smoothly. The path keeps its speed, but may drift freely."""
    motion, tolerances, errors = pose.motion, problem.tolerances, measure_deviations(problem, pose)

    def weights(shifts: np.ndarray | float, turns: float) -> np.ndarray:
        return np.concatenate([np.broadcast_to(shifts, 3), turns / _TURN_SCALE])

    speeds = np.array([tolerances.travel, tolerances.travel, tolerances.climb])
    near = np.tile(weights(1 / tolerances.place, 1 / tolerances.turn), (len(errors), 1))
    is_free = problem.constraints.pins is None and not problem.constraints.trusts_pose
    drift = problem.settings.drift if is_free else problem.settings.pinned_drift
    near[:, :2] /= np.sqrt(1 + (errors[:, :2] ** 2).sum(1, keepdims=True) / drift**2)
    near[:, 2] = 1 / tolerances.height
    yield DiagonalResiduals(errors, near)
    yield DiagonalResiduals(errors, weights(motion.fps / speeds, 0), VELOCITY)
    yield DiagonalResiduals(errors, weights(0, motion.fps**2 / tolerances.turn_acceleration), ACCELERATION)


def track_landmarks(problem: Problem, pose: Linearisation) -> Iterator[PointResiduals]:
    """Landmarks keep their place about the pelvis, and their acceleration in the world."""
    places = pose.joints[:, LANDMARKS]
    errors = places - problem.reference.joints[:, LANDMARKS]
    yield PointResiduals(LANDMARKS, places, errors - errors[:, :1], 1 / problem.tolerances.position, about_root=True)

    weight, accelerations = pose.motion.fps**2 / problem.tolerances.acceleration, apply_stencil(ACCELERATION, errors)
    # A landing or a flight that the capture missed is a large, true change: its cost grows only linearly.
    robust = (1 + weight**2 * (accelerations**2).sum(-1, keepdims=True)) ** -0.25
    yield PointResiduals(LANDMARKS, places, accelerations, weight * robust, stencil=ACCELERATION)


def hold_pins_and_locks(problem: Problem, pose: Linearisation) -> Iterator[PointResiduals | DiagonalResiduals]:
    pins, locked = problem.constraints.pins, problem.constraints.locked
    if locked:
        weights = np.concatenate([np.zeros(3), np.isin(TURN_JOINTS, locked) / problem.settings.lock])
        yield DiagonalResiduals(np.zeros((len(pose.joints), UNKNOWNS)), weights)
    if pins is not None:
        errors = (pose.joints[..., :2] - pins)[:, LANDMARKS]
        weights = np.isfinite(errors) / problem.settings.pin
        yield PointResiduals(LANDMARKS, pose.joints[:, LANDMARKS], np.nan_to_num(errors), weights, np.eye(3)[:2])
