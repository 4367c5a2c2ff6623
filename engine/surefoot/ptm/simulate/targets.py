"""The motion to track, at the simulator's rate."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...core.motion.body import Body
from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec, transposed
from ..inbetween import inbetween
from .humanoid import JOINT_ORDER, to_qpos

STEPS_PER_FRAME = 8
BEARING_HEIGHT = 0.0065
"""Metres. The controller pushes only with points that the target has this close to the floor."""


class Targets(NamedTuple):
    """One row for each step. `qvel` is the velocity over the step before, as MuJoCo's integrator has it."""

    qpos: np.ndarray
    qvel: np.ndarray
    qacc: np.ndarray
    bearing: np.ndarray  # (steps, 42)
    points: np.ndarray


def targets_for(motion: Motion, first: int, last: int) -> Targets:
    """The steps that lead from frame `first` to frame `last`, and one more."""
    margin = 8  # frames, after which a spline no longer feels its ends
    start = max(first - margin, 0)
    steps = np.arange((first - 1) * STEPS_PER_FRAME, (last + 1) * STEPS_PER_FRAME + 2)
    fine = inbetween(motion[start : last + margin], steps / STEPS_PER_FRAME - start, motion.fps * STEPS_PER_FRAME)
    turns = matrix_to_rotvec(transposed(fine.rotations[:-1]) @ fine.rotations[1:])[:, JOINT_ORDER].reshape(
        len(fine) - 1, -1
    )
    qvel = np.concatenate([np.diff(fine.root, axis=0), turns], axis=1) * fine.fps
    # Smoothed over a frame, since a spline's acceleration rings at take-offs and landings.
    qacc = uniform_filter1d(np.diff(qvel, axis=0) * fine.fps, STEPS_PER_FRAME - 1, axis=0)
    kept = slice(STEPS_PER_FRAME, -STEPS_PER_FRAME - 1)
    before = slice(STEPS_PER_FRAME - 1, -STEPS_PER_FRAME - 1)
    body = Body(motion.skeleton)
    bearing = body.heights(body.points(fine[kept])) < BEARING_HEIGHT
    return Targets(
        to_qpos(fine[kept]),
        qvel[before],
        qacc[STEPS_PER_FRAME - 1 : -STEPS_PER_FRAME],
        bearing,
        body.points(fine[kept]),
    )
