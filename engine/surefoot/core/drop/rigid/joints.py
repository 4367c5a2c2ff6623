"""The rigid body's joints: up to three limited hinges each, and a ball with a cone of motion for each shoulder.

The ranges are an ordinary person's. They are tighter than `anatomy.JOINT_RANGES`, since they add up along the spine.
"""

from typing import NamedTuple

import numpy as np

from ...motion.rotations import matrix_to_quaternion, matrix_to_rotvec, rotate, rotvec_to_matrix, transpose
from ...motion.skeleton import JOINT, JOINT_COUNT, JOINT_NAMES
from ..character.particles import SHOULDERS, clamp_norm

# For the left side: the hinges' axes from parent to child, their ranges in degrees, and the stiffness at a muscle tone
# of 1, in N m/rad. A range of nothing locks that hinge.
_JOINTS = {
    "pelvis": ("xzy", (0, 0), (0, 0), (0, 0), 0),
    "spine1": ("xzy", (-15, 42), (-16, 16), (-14, 14), 450),
    "spine2": ("xzy", (-12, 22), (-13, 13), (-16, 16), 400),
    "spine3": ("xzy", (-10, 16), (-10, 10), (-16, 16), 350),
    "neck": ("xzy", (-32, 32), (-20, 20), (-35, 35), 60),
    "head": ("xzy", (-28, 24), (-15, 15), (-38, 38), 45),
    "hip": ("xzy", (-128, 25), (-22, 48), (-32, 40), 250),
    "knee": ("xzy", (0, 148), (0, 0), (0, 0), 160),
    "ankle": ("xzy", (-38, 50), (-22, 22), (-22, 22), 70),
    "foot": ("xzy", (-60, 15), (0, 0), (0, 0), 12),
    "collar": ("yzx", (-28, 18), (-18, 30), (0, 0), 120),
    "shoulder": ("xyz", (0, 0), (0, 0), (0, 0), 55),
    "elbow": ("yzx", (-142, 0), (0, 0), (-60, 60), 40),
    "wrist": ("zyx", (-65, 78), (-22, 22), (0, 0), 7),
}
SHOULDER_CONE = np.radians(106)
"""The most that a shoulder turns, twist included, from the middle of its range."""
_SHOULDER_MIDDLE = (0, -36, -24)

_ROWS = [_JOINTS[name.split("_")[-1]] for name in JOINT_NAMES]
AXES = np.array([["xyz".index(axis) for axis in row[0]] for row in _ROWS])
"""(22, 3) the axis of each hinge."""
STIFFNESS = np.array([row[4] for row in _ROWS], float)
_SIGNS = np.where(np.array([name.startswith("right") for name in JOINT_NAMES])[:, None] & (AXES > 0), -1, 1)
LEAST, MOST = np.moveaxis(np.sort(np.radians([row[1:4] for row in _ROWS]) * _SIGNS[..., None]), 2, 0)
"""(22, 3) radians."""
MIDDLES = np.tile(np.eye(3), (JOINT_COUNT, 1, 1))
"""(22, 3, 3) each joint's rotation when its angles are zero."""
MIDDLES[SHOULDERS] = rotvec_to_matrix(np.radians(_SHOULDER_MIDDLE) * _SIGNS[SHOULDERS])

_SHOULDERS = slice(SHOULDERS[0], SHOULDERS[1] + 1)
_FROM_MIDDLES = transpose(MIDDLES[_SHOULDERS]).copy()
_FIRST, _SECOND, _THIRD = AXES.T
_ROWS_AND_COLUMNS = [
    [(_SECOND, _THIRD), (_FIRST, _THIRD), (_FIRST, _SECOND)],
    [(_THIRD, _THIRD), *[(_FIRST, _FIRST)] * 2],
]
_ENTRIES = np.array(
    [
        np.transpose([9 * np.arange(JOINT_COUNT) + 3 * row + column for row, column in each])
        for each in _ROWS_AND_COLUMNS
    ],
    int,
)
"""(2, 22, 3) where in a pose's matrices each angle's sine is, and its cosine. The middle one has no cosine there."""
_SINE_SIGNS = np.where((_SECOND - _FIRST) % 3 == 1, 1.0, -1.0)[:, None] * [-1, 1, -1]
_TO_TURNS = np.einsum("jha,hk->jhak", np.eye(3)[AXES], np.eye(3))
"""(22, 3, 3, 3) from a joint's angles to the rotation vectors of its three hinges. A shoulder uses only the first."""
_TO_TURNS[SHOULDERS] = np.einsum("h,ak->hak", [1, 0, 0], np.eye(3))


class JointPose(NamedTuple):
    """A pose as the rigid body takes it. A joint's rotation is its `mount`, and then its hinges.

    A mount takes up whatever the hinges cannot do, so any pose of a clip can be handed over exactly.
    """

    angles: np.ndarray  # (..., 22, 3) radians, in the order of `AXES`; a shoulder's are a rotation vector
    mounts: np.ndarray  # (..., 22, 4) quaternions; the pelvis's is its rotation in the world


PLAIN_MOUNTS = matrix_to_quaternion(MIDDLES)


def measure_hinges(local: np.ndarray) -> np.ndarray:
    """As `measure_angles` and twice as fast, but a shoulder's are meaningless."""
    entries = local.reshape(*local.shape[:-3], 9 * JOINT_COUNT).take(_ENTRIES, -1)
    sines, cosines = entries[..., 0, :, :] * _SINE_SIGNS, entries[..., 1, :, :]
    cosines[..., 1] = np.hypot(sines[..., 0], cosines[..., 0])
    return np.asarray(np.arctan2(sines, cosines))


def measure_angles(local: np.ndarray) -> np.ndarray:
    """(..., 22, 3) the angles of rotations (..., 22, 3, 3), in range or not."""
    angles = measure_hinges(local)
    angles[..., _SHOULDERS, :] = matrix_to_rotvec(_FROM_MIDDLES @ local[..., _SHOULDERS, :, :])
    return angles


def compose_angles(angles: np.ndarray) -> np.ndarray:
    """(..., 22, 3, 3) what the hinges turn, without the mounts."""
    each = rotvec_to_matrix(rotate(_TO_TURNS, angles[..., None, :]))
    return each[..., 0, :, :] @ each[..., 1, :, :] @ each[..., 2, :, :]


def clamp_angles(angles: np.ndarray) -> np.ndarray:
    clamped = np.minimum(np.maximum(angles, LEAST), MOST)
    clamped[..., _SHOULDERS, :] = clamp_norm(angles[..., _SHOULDERS, :], SHOULDER_CONE)
    return clamped


class WidenedRange:
    """The joints' ranges with some `slack` (22, 3), in radians."""

    def __init__(self, slack: np.ndarray) -> None:
        self.slack, self._middles, self._widths = slack, (LEAST + MOST) / 2, (MOST - LEAST) / 2 + slack
        self._widths[SHOULDERS] = np.inf
        self._least_trace = 1 + 2 * np.cos(min(SHOULDER_CONE + slack[SHOULDERS].min(), np.pi))

    def holds(self, local: np.ndarray) -> bool:
        """Whether one pose (22, 3, 3) is sure to be within them."""
        traces = (np.vdot(MIDDLES[shoulder], local[shoulder]) for shoulder in SHOULDERS.tolist())
        is_beyond = abs(measure_hinges(local) - self._middles) > self._widths
        return not np.count_nonzero(is_beyond) and min(traces) >= self._least_trace


def split_pose(local: np.ndarray) -> JointPose:
    """Rotations (..., 22, 3, 3) as angles that are in range, and the mounts that make up the rest."""
    angles = clamp_angles(measure_angles(local))
    return JointPose(angles, matrix_to_quaternion(local @ transpose(compose_angles(angles))))


def write_angles(**degrees: tuple[float, float, float]) -> np.ndarray:
    """(22, 3) for a pose that is written by hand: degrees about each joint's x, y and z.

    Write every limb as if it were the left one. A name without its side, such as `knee`, sets both.
    """
    angles = np.zeros((JOINT_COUNT, 3))
    for name, turn in degrees.items():
        for joint in [JOINT[name]] if name in JOINT else [JOINT[f"left_{name}"], JOINT[f"right_{name}"]]:
            angles[joint] = np.radians(turn)[AXES[joint]] * _SIGNS[joint]
            if joint in SHOULDERS:
                angles[joint] = matrix_to_rotvec(MIDDLES[joint].T @ rotvec_to_matrix(angles[joint]))
    return angles


def mirror_angles(angles: np.ndarray) -> np.ndarray:
    other = [JOINT[name.replace("left", "_").replace("right", "left").replace("__", "right_")] for name in JOINT_NAMES]
    return np.asarray(angles[other] * np.where(AXES > 0, -1, 1))
