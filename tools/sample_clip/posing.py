"""Turns the choreography into joint rotations. The world is Y up until the last line."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import solve_banded

from surefoot.core.motion.motion import Motion
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotate, rotvec_to_matrix, transpose
from surefoot.core.motion.skeleton import JOINT, JOINT_COUNT, Skeleton
from surefoot.core.scene.body import GRAVITY, Body

from .choreography import LEFT, OUTWARD, RIGHT, SIDES, Choreography

_X, _Y, _Z = np.eye(3)
_NAMES = ("left", "right")
_BALANCE_STEP = 1 / 240
_ARMS_DOWN_DEG, _COLLARS_DOWN_DEG, _TOES_OUT_DEG = 77, 8, 3


def make_sample_clip(seconds: float, fps: float = 30) -> Motion:
    """An average adult who stands, walks, crouches, jumps and lands, over and over. The first round takes 5 s."""
    plan, body = Choreography(seconds), Body(Skeleton.mean())
    times = np.arange(round(seconds * fps)) / fps
    rotations = _pose_upper_body(plan, times, body.skeleton)
    feet = [_pose_foot(plan, times, body, side) for side in SIDES]
    wanted = _plan_centre_of_mass(plan, times, _measure_upright_height(rotations[:1], body))
    root = wanted.copy()
    for _ in range(12):  # the legs' mass moves with the pelvis, so its place is found by iteration
        for side in SIDES:
            _solve_leg(rotations, root, body.skeleton, side, *feet[side])
        motion = Motion(rotations, root, fps, body.skeleton)
        root = root + wanted - body.centre_of_mass(body.points(motion))
    return motion.turned(Y_UP_TO_Z_UP)


def _make_rotation(axis: np.ndarray, degrees: np.ndarray | float) -> np.ndarray:
    return rotvec_to_matrix(np.multiply.outer(np.radians(degrees), axis))


def _measure_upright_height(upper_body: np.ndarray, body: Body) -> float:
    """The height of the centre of mass when the legs are straight."""
    points = body.points(Motion(upper_body, np.zeros((1, 3)), 1, body.skeleton))[0]
    return float(body.centre_of_mass(points)[1] - (points[:, 1] - body.point_radii).min())


def _plan_centre_of_mass(plan: Choreography, times: np.ndarray, upright: float) -> np.ndarray:
    """(T, 3) the path of an inverted pendulum on the planned pressure: height x'' = (g + height'') (x - pressure)."""
    fine, rise = np.arange(0, plan.end, _BALANCE_STEP), plan.curve("rise")
    pull = np.maximum(GRAVITY + rise(fine, 2), 0) / (upright + rise(fine)) * _BALANCE_STEP**2
    bands = np.stack([-np.ones_like(pull), 2 + pull, -np.ones_like(pull)])
    bands[1, [0, -1]] -= 1  # at rest at both ends
    x, z = CubicSpline(fine, solve_banded((1, 1), bands, pull[:, None] * plan.curve("pressure")(fine)))(times).T
    return np.stack([x, upright + rise(times), z], axis=1)


def _pose_upper_body(plan: Choreography, times: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    lean, elbows = plan.curve("lean")(times), plan.curve("elbows")(times)
    swings = [plan.curve(("swing", side))(times) for side in SIDES]
    twist = 0.14 * (swings[LEFT] - swings[RIGHT])  # the hips turn against the shoulders
    glance = 5 * np.sin(0.9 * times)
    turns = {
        "pelvis": _make_rotation(_Y, plan.curve("heading")(times) + twist) @ _make_rotation(_X, 0.6 * lean),
        "spine1": _make_rotation(_Y, -0.6 * twist) @ _make_rotation(_X, 0.25 * lean),
        "spine2": _make_rotation(_Y, -0.6 * twist) @ _make_rotation(_X, 0.1 * lean),
        "spine3": _make_rotation(_Y, -0.6 * twist) @ _make_rotation(_X, 0.05 * lean),
        "neck": _make_rotation(_Y, 0.8 * twist) @ _make_rotation(_X, -0.3 * lean),
        "head": _make_rotation(_Y, glance) @ _make_rotation(_X, -0.25 * lean),
    }
    for name, outward, swing in zip(_NAMES, OUTWARD, swings, strict=True):
        across, up, _ = skeleton.offsets[JOINT[f"{name}_elbow"]]
        drop = _ARMS_DOWN_DEG - _COLLARS_DOWN_DEG - np.degrees(np.arctan2(-up, abs(across)))
        turns[f"{name}_collar"] = _make_rotation(_Z, -outward * _COLLARS_DOWN_DEG)
        turns[f"{name}_shoulder"] = _make_rotation(_X, -swing) @ _make_rotation(_Z, -outward * drop)
        turns[f"{name}_elbow"] = _make_rotation(_Y, -outward * (elbows + 0.3 * np.clip(swing, -20, 20)))
        turns[f"{name}_wrist"] = _make_rotation(_Z, -outward * 8)
    rotations = np.tile(np.eye(3), (len(times), JOINT_COUNT, 1, 1))
    for name, turn in turns.items():
        rotations[:, JOINT[name]] = turn
    return rotations


def _pose_foot(
    plan: Choreography, times: np.ndarray, body: Body, side: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ankle's world position and rotation, and the toes' own rotation. The foot rolls over its heel or ball."""
    place, yaw, lift, pitch = (plan.curve((name, side))(times) for name in ("place", "yaw", "lift", "pitch"))
    lift = np.maximum(lift, 0)  # a foot leaves the floor at speed, so its curve comes from below
    rest_points = body.skeleton.joints[body.point_joints] + body.point_offsets
    heel, ball, _ = rest_points[body.foot_points[side]].reshape(3, 2, 3).mean(1)
    sole_under_ball = ball - body.point_radii[body.foot_points[side, 2]] * _Y
    pivot = np.where(pitch[:, None] > 0, ball, heel)
    flat = _make_rotation(_Y, yaw + OUTWARD[side] * _TOES_OUT_DEG)
    rotation = flat @ _make_rotation(_X, pitch)
    position = np.stack([place[:, 0], lift, place[:, 1]], axis=1) + rotate(flat, pivot - sole_under_ball)
    position += rotate(rotation, body.skeleton.joints[JOINT[f"{_NAMES[side]}_ankle"]] - pivot)
    return position, rotation, _make_rotation(_X, -np.maximum(pitch, 0) * np.exp(-((lift / 0.04) ** 2)))


def _solve_leg(
    rotations: np.ndarray,
    root: np.ndarray,
    skeleton: Skeleton,
    side: int,
    ankle_position: np.ndarray,
    ankle_rotation: np.ndarray,
    toes: np.ndarray,
) -> None:
    """Set one leg's `rotations`, with the knee as a hinge that points where the foot does."""
    hip, knee, ankle, foot = (JOINT[f"{_NAMES[side]}_{joint}"] for joint in ("hip", "knee", "ankle", "foot"))
    thigh, shin, pelvis = skeleton.offsets[knee], skeleton.offsets[ankle], rotations[:, 0]
    leg = ankle_position - root - pelvis @ skeleton.offsets[hip]
    # The law of cosines, in the hinge's plane.
    in_plane = (leg**2).sum(1) - (thigh[0] + shin[0]) ** 2
    upper, lower = complex(*thigh[1:]), complex(*shin[1:])
    cosine = (in_plane - abs(upper) ** 2 - abs(lower) ** 2) / (2 * abs(upper * lower))
    bend = _make_rotation(_X, np.degrees(np.arccos(np.clip(cosine, -1, 1)) + np.angle(upper / lower)))
    hip_in_world = _make_frame(leg, ankle_rotation @ _X) @ transpose(_make_frame(thigh + bend @ shin, _X))
    rotations[:, hip] = transpose(pelvis) @ hip_in_world
    rotations[:, knee] = bend
    rotations[:, ankle] = transpose(hip_in_world @ bend) @ ankle_rotation
    rotations[:, foot] = toes


def _make_frame(along: np.ndarray, across: np.ndarray) -> np.ndarray:
    normal = np.cross(along, across)
    axes = np.stack([along, normal, np.cross(along, normal)], axis=-1)
    return axes / np.linalg.norm(axes, axis=-2, keepdims=True)
