"""Inverse kinematics that turns key poses into motion, within the rigid body's range and above the floor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from ...core.drop.rigid.joints import MIDDLES, clamp_angles, compose_angles, write_angles
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.motion.rotations import (
    make_continuous,
    matrix_to_quaternion,
    quaternion_to_matrix,
    rotvec_to_matrix,
    yaw_matrix,
)
from ...core.motion.skeleton import JOINT, JOINT_COUNT, JOINT_NAMES, Skeleton
from ...core.scene.body import SOLE_DEPTH, Body
from .key_poses import KeyPose

RELAXED = write_angles(
    collar=(0, 0, -8), shoulder=(0, -5, -62), elbow=(0, -20, 0), hip=(-6, 5, 2), knee=(10, 0, 0), ankle=(-4, 0, -2)
)
"""A body that stands."""
_POSE_WEIGHTS = {"spine1": 0.2, "spine2": 0.2, "spine3": 0.2, "neck": 0.2, "head": 0.2, "collar": 0.12}
_POSE_WEIGHT = np.repeat([_POSE_WEIGHTS.get(name.split("_")[-1], 0.025) for name in JOINT_NAMES], 3)
"""Metres that a radian from the written pose counts as."""
_TURN_WEIGHTS = {"pelvis": 0.25, "palm": 0.05, "sole": 0.15}
_PELVIS_WEIGHT, _FLOOR_WEIGHT, _RANGE_WEIGHT, _STEADINESS = 0.4, 2.0, 1.0, 0.03
_PALM_HEIGHT, _ITERATIONS, _NUDGE = 0.024, 5, 1e-5


class _Target(NamedTuple):
    """Where one joint is wanted, in each frame."""

    joint: int
    places: np.ndarray  # (T, 3)
    turns: np.ndarray  # (T, 3, 3) in the world
    weights: np.ndarray  # (T, 2) of those two


def pose_keys(keys: Sequence[KeyPose], seconds: np.ndarray) -> Motion:
    """The mean skeleton's poses at these times. Each starts from the last, so a limb keeps to one solution."""
    body, times = Body(Skeleton.mean()), [key.seconds for key in keys]
    targets = _interpolate_targets(keys, seconds)
    written = PchipInterpolator(times, [_write_pose(key) for key in keys])(seconds)
    pelvis, solved = targets[0], list[np.ndarray]()
    # The unknowns are the angles. The pelvis's row turns it from its key, and a last row moves it.
    guess = np.append(written[0], np.zeros(3))
    for frame in range(len(seconds)):
        last = guess
        for _ in range(_ITERATIONS * (1 if frame else 5)):
            tried = guess + _NUDGE * np.vstack([np.zeros(len(guess)), np.eye(len(guess))])
            motion = _build_motion(tried, pelvis.places[frame], pelvis.turns[frame], body.skeleton)
            angles = tried[:, :-3].reshape(-1, JOINT_COUNT, 3)
            errors = np.hstack(
                [
                    _measure_misses(body, motion, targets, frame),
                    _POSE_WEIGHT * (tried[:, :-3] - written[frame].ravel()),
                    _RANGE_WEIGHT * (angles - clamp_angles(angles))[:, 1:].reshape(len(tried), -1),
                    _STEADINESS * bool(frame) * (tried - last),
                ]
            )
            slopes = (errors[1:] - errors[0]) / _NUDGE
            guess = guess - np.linalg.solve(slopes @ slopes.T + 4e-3 * np.eye(len(guess)), slopes @ errors[0])
        solved.append(guess)
    return _build_motion(np.array(solved), pelvis.places, pelvis.turns, body.skeleton)


def _write_pose(key: KeyPose) -> np.ndarray:
    spine, head = write_angles(spine1=key.spine), write_angles(neck=key.head)
    angles = RELAXED.copy()
    angles[[JOINT["spine1"], JOINT["spine2"], JOINT["spine3"]]] = np.outer([0.48, 0.3, 0.22], spine.sum(0))
    angles[[JOINT["neck"], JOINT["head"]]] = np.outer([0.55, 0.45], head.sum(0))
    return angles


def _build_motion(unknowns: np.ndarray, place: np.ndarray, turn: np.ndarray, skeleton: Skeleton) -> Motion:
    rotations = MIDDLES @ compose_angles(unknowns[:, :-3].reshape(-1, JOINT_COUNT, 3))
    rotations[:, 0] = turn @ rotations[:, 0]
    return Motion(rotations, place + unknowns[:, -3:], NATIVE_FPS, skeleton)


def _measure_misses(body: Body, motion: Motion, targets: list[_Target], frame: int) -> np.ndarray:
    joints, world = motion.in_world()
    misses = [_FLOOR_WEIGHT * np.minimum(body.heights(body.carry(joints, world)), 0)]
    for joint, places, turns, weights in targets:
        misses.append(weights[frame, 0] * (joints[:, joint] - places[frame]))
        misses.append(weights[frame, 1] * (world[:, joint] - turns[frame]).reshape(len(joints), -1))
    return np.hstack(misses)


def _interpolate_targets(keys: Sequence[KeyPose], seconds: np.ndarray) -> list[_Target]:
    """The pelvis's comes first. A joint's weight fades toward each key that leaves it free."""
    read, times = [_read_key(key) for key in keys], np.array([key.seconds for key in keys])
    targets = []
    for joint in sorted(set().union(*read)):
        places, turns, weights = zip(*(each.get(joint, (np.zeros(3), np.eye(3), (0, 0))) for each in read), strict=True)
        is_placed, is_turned = np.transpose(weights) > 0
        quaternions = make_continuous(matrix_to_quaternion(np.array(turns)[is_turned | ~is_turned.any()]))
        targets.append(
            _Target(
                joint,
                _interpolate(times[is_placed], np.array(places)[is_placed], seconds),
                quaternion_to_matrix(_interpolate(times[is_turned | ~is_turned.any()], quaternions, seconds)),
                _interpolate(times, np.cbrt(weights), seconds) ** 3,
            )
        )
    return targets


def _interpolate(times: np.ndarray, values: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """It holds the first and the last value."""
    padded = np.concatenate([[times[0] - 1e3], times, [times[-1] + 1e3]])
    return np.asarray(PchipInterpolator(padded, np.concatenate([values[:1], values, values[-1:]]))(seconds))


def _read_key(key: KeyPose) -> dict[int, tuple[np.ndarray, np.ndarray, tuple[float, float]]]:
    """For each joint that it places: the place, the rotation, and the weights of those."""
    wanted = {0: (np.array(key.pelvis), _turn(*key.facing), (_PELVIS_WEIGHT, _TURN_WEIGHTS["pelvis"]))}
    for name, values in key.places.items():
        side, part = name.split("_")
        if part == "palm":
            x, y, yaw = values
            turn = _turn(yaw + (-90 if side == "left" else 90), 90, 0)
            wanted[JOINT[f"{side}_wrist"]] = np.array([x, y, _PALM_HEIGHT]), turn, (1, _TURN_WEIGHTS[part])
        elif part == "sole":
            x, y, yaw, lift = values
            turn, ball = _turn(yaw, 90 + lift, 0), Skeleton.mean().offsets[JOINT[f"{side}_foot"]]
            wanted[JOINT[f"{side}_ankle"]] = [x, y, SOLE_DEPTH] - turn @ ball, turn, (1, _TURN_WEIGHTS[part])
        else:
            wanted[JOINT[name]] = np.array(values), np.eye(3), (0.7, 0)
    origin, heading = np.array([*key.origin[:2], 0]), yaw_matrix(np.radians(key.origin[2]))
    return {joint: (origin + heading @ at, heading @ turn, weights) for joint, (at, turn, weights) in wanted.items()}


def _turn(yaw: float, pitch: float, roll: float) -> np.ndarray:
    first, second, third = rotvec_to_matrix(np.radians([[0, 0, yaw], [pitch, 0, 0], [0, roll, 0]]))
    return np.asarray(first @ second @ third)
