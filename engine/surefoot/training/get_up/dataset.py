"""Reference get-ups for the model to follow. They slide and float, and training removes that.

The kneeling way is a keyframed roll, a blend of two recorded rises, and a keyframed stand. The others are written as
key poses, since the corpus has no sound recording of them to learn from.
"""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from ...core.drop.planning.get_up_model import KNEEL, GetUpWay
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS, sample_motion, slerp
from ...core.motion.rotations import (
    Y_UP_TO_Z_UP,
    make_continuous,
    matrix_to_quaternion,
    matrix_to_rotvec,
    rotvec_to_matrix,
    yaw_matrix,
)
from ...core.motion.skeleton import JOINT, JOINT_COUNT
from ...core.scene.anatomy import JOINT_RANGES
from ...core.scene.body import SIDES, Body
from ...restore.contacts.parts import PART_NAMES, list_part_points
from .key_poses import WRITTEN
from .posing import pose_keys

RISE_SECONDS = (1.2, 3.3)
"""When the recorded part starts and ends."""
SECONDS, TIMES = KNEEL.seconds, KNEEL.times
_RISE_TIMES = TIMES[round(RISE_SECONDS[0] * NATIVE_FPS) : round(RISE_SECONDS[1] * NATIVE_FPS) + 1]
_FACE_DOWN = np.diag([-1.0, 1.0, -1.0])  # head toward +Y
_LEGS = [JOINT[f"{side}_{joint}"] for side in SIDES for joint in ("hip", "knee", "ankle")]
_SPINE = ("spine1", "spine2", "spine3")

# Each key has its time in seconds, the degrees left to roll, the degrees by which the trunk is propped up, and the
# joints' rotation vectors in degrees.
_ROLL = (
    (0.0, 180, 0, {
        "left_shoulder": (0, 10, -45), "right_shoulder": (0, -10, 50), "left_elbow": (0, -25, 0),
        "right_elbow": (0, 25, 0), "left_hip": (-8, 10, 3), "right_hip": (-12, -10, -3), "left_knee": (18, 0, 0),
        "right_knee": (25, 0, 0), "left_ankle": (25, 0, 0), "right_ankle": (25, 0, 0),
    }),
    (0.35, 162, 2, {
        "left_shoulder": (0, 20, -35), "right_shoulder": (0, 60, 45), "left_elbow": (0, -55, 0),
        "right_elbow": (0, 70, 0), "left_hip": (-20, 25, 12), "right_hip": (-50, 5, 8), "left_knee": (40, 0, 0),
        "right_knee": (90, 0, 0), "left_ankle": (25, 0, 0), "right_ankle": (30, 0, 0), "neck": (15, 15, 0),
        "head": (8, 15, 0), **dict.fromkeys(_SPINE, (7, 7, 0)),
    }),
    (0.75, 95, 12, {
        "left_shoulder": (0, -25, -15), "right_shoulder": (0, 95, 25), "left_elbow": (0, -75, 0),
        "right_elbow": (0, 45, 0), "left_hip": (-30, 0, -5), "right_hip": (-45, 0, 12), "left_knee": (55, 0, 0),
        "right_knee": (65, 0, 0), "left_ankle": (30, 0, 0), "right_ankle": (30, 0, 0), "neck": (5, 12, 8),
        "head": (0, 12, 5), "right_collar": (0, 20, 0), **dict.fromkeys(_SPINE, (3, 9, 9)),
    }),
)  # fmt: skip
_STANDING = {
    "left_collar": (0, 0, -8), "right_collar": (0, 0, 8), "left_shoulder": (0, -5, -62), "right_shoulder": (0, 5, 62),
    "left_elbow": (0, -20, 0), "right_elbow": (0, 20, 0), "left_hip": (-6, 5, 2), "right_hip": (-6, -5, -2),
    "left_knee": (10, 0, 0), "right_knee": (10, 0, 0), "left_ankle": (-4, 0, -2), "right_ankle": (-4, 0, 2),
}  # fmt: skip
# Each part that rests on the floor, and the seconds at which that starts and ends.
_CONTACTS = (
    ("seat", 0.0, 1.2), ("back", 0.0, 0.2), ("head", 0.0, 0.05), ("right_elbow", 0.0, 0.05), ("right_foot", 0.0, 0.4),
    ("left_foot", 0.0, 0.3), ("left_elbow", 0.0, 0.85), ("left_knee", 0.65, 1.95), ("right_knee", 1.15, 2.3),
    ("right_hand", 0.95, 1.8), ("left_hand", 1.15, 2.0), ("right_ball", 1.85, 3.1), ("left_ball", 2.3, SECONDS),
    ("left_heel", 2.5, SECONDS), ("right_ball", 3.45, SECONDS), ("right_heel", 3.55, SECONDS),
)  # fmt: skip


_STYLE = {"spine2": (4, 0, 0), "spine3": (4, 3, 0), "neck": (10, 10, 0), "head": (6, 12, 0)}
"""Degrees that style 1 adds to a written way, and style -1 takes off: it stoops and looks aside, or looks up."""
_POSED_A_SECOND, _RESTING_HEIGHT, _RESTING_SPEED = 10, 0.016, 0.2


class References(NamedTuple):
    quaternions: np.ndarray  # (styles, T, 22, 4)
    contacts: np.ndarray  # (T, parts) 1 where a part is on the floor
    heights: np.ndarray | None = None  # (T, 42) of the body's points, where they are known


def build_recorded(recordings: list[Motion], styles: np.ndarray, splay_share: float) -> References:
    rises = align_rises(*recordings)
    return References(np.array([build_reference(rises, style, splay_share) for style in styles]), schedule_contacts())


def build_written(way: GetUpWay, styles: np.ndarray) -> References:
    posed = pose_keys(WRITTEN[way.name], np.arange(round(way.seconds * _POSED_A_SECOND) + 1) / _POSED_A_SECOND)
    motion = sample_motion(posed, way.times * _POSED_A_SECOND, NATIVE_FPS)
    body = Body(motion.skeleton)
    points = body.points(motion)
    heights = body.heights(points)
    speeds = np.linalg.norm(np.gradient(points, axis=0), axis=-1) * NATIVE_FPS
    is_resting = (heights < _RESTING_HEIGHT) & (speeds < _RESTING_SPEED)
    turns = matrix_to_rotvec(_build_pose(_STYLE, np.eye(3))) * np.sin(np.pi * way.times / way.seconds)[:, None, None]
    quaternions = [_smooth(matrix_to_quaternion(motion.rotations @ rotvec_to_matrix(each * turns))) for each in styles]
    return References(np.array(quaternions), is_resting[:, list_part_points(body)].any(2).astype(float), heights)


def _smooth(quaternions: np.ndarray) -> np.ndarray:
    smooth = gaussian_filter1d(make_continuous(quaternions), 1.2, axis=0, mode="nearest")
    smooth *= np.sign(smooth[-1].sum(-1, keepdims=True))  # the same signs in every style
    return np.asarray(smooth / np.linalg.norm(smooth, axis=-1, keepdims=True))


def schedule_contacts() -> np.ndarray:
    """(T, parts) 1 where a part is on the floor."""
    resting = np.zeros((len(TIMES), len(PART_NAMES)))
    for part, start, end in _CONTACTS:
        resting[round(start * NATIVE_FPS) : round(end * NATIVE_FPS) + 1, PART_NAMES.index(part)] = 1
    return resting


def extract_rise(motion: Motion) -> Motion:
    """The part of a recording between pushing off the floor and standing, turned so that the head starts toward +Y."""
    joints = motion.in_world()[0]
    pelvis, head = joints[:, 0, 2], joints[:, JOINT["head"], 2]
    start = max(int(np.argmax(pelvis > pelvis[0] + 0.05)) - round(0.25 * motion.fps), 0)
    end = np.argmax(head > 0.95 * head[-1])
    x, y, _ = joints[start, JOINT["neck"]] - joints[start, 0]
    return motion[start : end + 1].turned(yaw_matrix(np.arctan2(x, y)))


def normalise_joints(motion: Motion) -> np.ndarray:
    """(T, 22, 3) joint positions relative to the pelvis, at an adult's size."""
    return (motion.in_world()[0] - motion.root[:, None]) / motion.skeleton.size


def align_frames(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(steps, 2) pairs of frames with similar poses, from both starts to both ends, by dynamic time warping."""
    totals = np.pad(cdist(first.reshape(len(first), -1), second.reshape(len(second), -1)), (1, 0), constant_values=1e9)
    totals[0, 0] = 0
    for row, column in np.ndindex(len(first), len(second)):
        totals[row + 1, column + 1] += min(totals[row, column], totals[row + 1, column], totals[row, column + 1])
    path = [(len(first), len(second))]
    while path[-1] != (1, 1):
        row, column = path[-1]
        path.append(min((row - 1, column - 1), (row - 1, column), (row, column - 1), key=totals.__getitem__))
    return np.array(path[::-1]) - 1


def align_rises(first: Motion, second: Motion) -> list[np.ndarray]:
    """Both recordings' rises as rotations (T, 22, 3, 3) on one clock. Each must start face down, left foot first."""
    rises = extract_rise(first), extract_rise(second)
    pairs = gaussian_filter1d(align_frames(*map(normalise_joints, rises)).astype(float), 2, axis=0, mode="nearest")
    clock = pairs.mean(1)
    ticks = np.linspace(clock[0], clock[-1], len(_RISE_TIMES))
    frames = [np.interp(ticks, clock, column) for column in pairs.T]
    return [sample_motion(rise, at, NATIVE_FPS).rotations for rise, at in zip(rises, frames, strict=True)]


def build_reference(rises: list[np.ndarray], style: float, splay_share: float) -> np.ndarray:
    """Quaternions (T, 22, 4) of a whole get-up. Style -1 takes 75% of the first rise, and 1 of the second."""
    rise = slerp(rises[0], rises[1], 0.5 + 0.25 * style)
    rise[:, _LEGS] = rotvec_to_matrix(matrix_to_rotvec(rise[:, _LEGS]) * [1, splay_share, splay_share])
    roll = [
        _build_pose(turns, _degrees_to_matrix(propped, 0, 0) @ _FACE_DOWN @ _degrees_to_matrix(0, -to_roll, 0))
        for _, to_roll, propped, turns in _ROLL
    ]
    x, y, _ = rise[-1, 0, :, 0]
    standing = _build_pose(_STANDING, yaw_matrix(np.arctan2(y, x)) @ Y_UP_TO_Z_UP)
    keys = np.concatenate([roll, rise, [standing, standing]])
    keys[:, 1:] = rotvec_to_matrix(matrix_to_rotvec(keys[:, 1:]).clip(*np.moveaxis(JOINT_RANGES[1:], -1, 0)))
    times = np.concatenate([[key[0] for key in _ROLL], _RISE_TIMES, [SECONDS - 0.05, SECONDS]])
    return _smooth(PchipInterpolator(times, make_continuous(matrix_to_quaternion(keys)))(TIMES))


def _degrees_to_matrix(*degrees: float) -> np.ndarray:
    return rotvec_to_matrix(np.radians(degrees))


def _build_pose(degrees: dict[str, tuple[int, int, int]], root: np.ndarray) -> np.ndarray:
    rotations = np.tile(np.eye(3), (JOINT_COUNT, 1, 1))
    rotations[0] = root
    for name, turn in degrees.items():
        rotations[JOINT[name]] = _degrees_to_matrix(*turn)
    return rotations
