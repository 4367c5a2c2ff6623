"""Overlap and follow-through: each loose joint is a damped spring, which the body's accelerations set swinging.

The part of the body beyond a joint, with masses m at arms r from it, needs the torque t = sum r x m a to follow the
motion. A spring supplies that only by bending: I (d'' + 2 z w d' + w^2 d) = -t, for the lag d, the inertia I, the
frequency w and the damping ratio z. Muscles carry the weight, so a pose at rest does not sag. Joints are simulated from
the trunk outward, so each feels the swing of those before it.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import convolve1d, gaussian_filter1d, maximum_filter1d

from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec, rotate, rotvec_to_matrix, transpose
from ...core.motion.skeleton import ANCESTRY, JOINT_NAMES
from ...core.options import Options
from ...core.scene.anatomy import JOINT_RANGES
from ...core.scene.body import Body
from ..contacts.parts import OTHER_PARTS, list_part_points
from ..contacts.plan import ContactPlan
from .settings import KEYED_SETTINGS, JointSpring, KeyedSettings

_RINGING_SECONDS = 1.5
"""By then the loosest spring has come to rest."""
_ELBOW_AXIS = np.array([0.0, 1.0, 0.0])


def add_overlap(
    motion: Motion, plan: ContactPlan, options: Options, settings: KeyedSettings = KEYED_SETTINGS
) -> Motion:
    """For an adult-sized motion. A joint stays firm while anything beyond it bears weight."""
    body = Body(motion.skeleton)
    bearers = body.point_joints[list_part_points(body)[list(OTHER_PARTS), -1]]
    for spring in settings.springs:
        names = (name for name in JOINT_NAMES if name.split("_")[-1] == spring.joint and name not in options.locked)
        for joint in map(JOINT_NAMES.index, names) if (looseness := getattr(options, spring.option)) else ():
            bears = plan.down[:, OTHER_PARTS] @ ANCESTRY[bearers, joint] > 0
            width = settings.release_seconds * motion.fps
            free = 1 - gaussian_filter1d(maximum_filter1d(1.0 * bears, round(4 * width) + 1), width, mode="nearest")
            lag = free[:, None] * _simulate_lag(motion, body, joint, looseness, spring, settings)
            motion = _turn_joint(motion, joint, lag * _ELBOW_AXIS if spring.joint == "elbow" else lag)
    return motion


def _simulate_lag(
    motion: Motion, body: Body, joint: int, looseness: float, spring: JointSpring, settings: KeyedSettings
) -> np.ndarray:
    """(T, 3) a rotation vector in the joint's own axes. The spring's stiffness goes as 1 / `looseness`."""
    (joints, rotations), loosest = motion.in_world(), 2 * np.pi * spring.frequency
    beyond = ANCESTRY[body.point_joints, joint] > 0
    points, masses = body.carry(joints, rotations)[:, beyond], body.point_shares[beyond]
    arms = points - joints[:, joint, None]
    accelerations = np.pad(np.diff(points, 2, axis=0), ((1, 1), (0, 0), (0, 0))) * motion.fps**2
    inertia = ((arms**2).sum(-1) + 0.4 * body.point_radii[beyond] ** 2) @ masses
    driving = rotate(transpose(rotations[:, joint]), masses @ np.cross(arms, accelerations) / inertia[:, None])
    # The spring's response to an impulse. A stiff one would ring faster than the frames can show.
    phase = np.arange(round(_RINGING_SECONDS * motion.fps)) * min(loosest / looseness**0.5 / motion.fps, 1.5)
    response = np.exp(-settings.damping_ratio * phase) * np.sin(np.sqrt(1 - settings.damping_ratio**2) * phase)
    causal = np.concatenate([np.zeros(len(response) - 1), response / response.sum()])
    lag = -looseness / loosest**2 * convolve1d(driving, causal, axis=0, mode="constant")
    return lag / np.sqrt(1 + (lag**2).sum(1, keepdims=True) / spring.widest**2)


def _turn_joint(motion: Motion, joint: int, turns: np.ndarray) -> Motion:
    """It goes no further past the joint's range than it was."""
    before = matrix_to_rotvec(motion.rotations[:, joint])
    after = matrix_to_rotvec(motion.rotations[:, joint] @ rotvec_to_matrix(turns))
    least, most = JOINT_RANGES[joint].T
    rotations = motion.rotations.copy()
    rotations[:, joint] = rotvec_to_matrix(np.clip(after, np.minimum(least, before), np.maximum(most, before)))
    return replace(motion, rotations=rotations)
