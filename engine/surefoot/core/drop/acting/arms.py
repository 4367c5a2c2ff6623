"""Two-bone inverse kinematics for an arm. It runs in every step of a gesture, so it works on single vectors."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from ...motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from ..character.particle_body import ParticleBody
from ..character.particles import COLLARS, clamp_norm, cross
from ..rigid.joints import MIDDLES, SHOULDER_CONE
from .gesture import ARMS, OUTWARD, BentPose, Cue

_STRAIGHTEST, _MOST_BENT = 0.2, 2.5
"""Radians of an elbow. Nearer to straight, it would snap."""
_FOREARM_TWIST, _WRIST_SWING = 1.35, 1.05
"""Radians."""
_WIDEST_SHOULDER = SHOULDER_CONE + 0.05
_RELAXED, _ALONG, _HINGE = np.eye(3), (1, 0, 0), (0, 1, 0)


def locate_palm(body: ParticleBody, side: int) -> np.ndarray:
    """(3,) from the wrist to the middle of the palm, in the hand's axes."""
    return np.asarray(body.capsule_body.point_offsets[body.pin_points[side]].sum(0) / 2)


def measure_reach(body: ParticleBody, side: int) -> float:
    """Metres from the shoulder to the wrist of a straight arm."""
    return sum(math.hypot(*body.skeleton.offsets[joint]) for joint in ARMS[side, 1:])


def face_palm(side: int, fingers: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """(3, 3) the rotation of a hand that lies on a surface with this unit `normal`, and points along `fingers`."""
    along = OUTWARD[side] * _normalise(fingers - normal * (fingers @ normal))
    return np.array([along, normal, cross(along, normal)]).T


def reach_for(
    body: ParticleBody, pose: BentPose, side: int, palm: np.ndarray, elbow: np.ndarray, hand: np.ndarray | None = None
) -> np.ndarray:
    """(3, 3, 3) the arm's local rotations that put the middle of the palm at `palm`, or as near as it gets.

    elbow: (3,) the direction in which the elbow points.
    hand: (3, 3) the hand's rotation, which it takes as far as the wrist allows. All three are in the world.
    """
    (shoulder, _, wrist), offset = ARMS[side], locate_palm(body, side)
    way, forearm, hand_turn = palm - pose.positions[shoulder], body.skeleton.offsets[wrist], _RELAXED
    twist, collar = _RELAXED, pose.world[COLLARS[side]]
    if hand is not None:
        upper, hinge = _solve_bones(body, side, collar, forearm, way - hand @ offset, elbow)
        wanted = (upper @ hinge).T @ hand
        angle = math.atan2(wanted[2, 1] - wanted[1, 2], wanted[1, 1] + wanted[2, 2])
        # A palm that would have to turn right over is left midway, or it would flip from one limit to the other.
        angle = math.copysign(min(abs(angle), _FOREARM_TWIST, 1.5 * (math.pi - abs(angle))), angle)
        twist = _turn_round(_ALONG, 0.55 * angle)
        fingers = OUTWARD[side] * (twist.T @ wanted[:, 0])
        swing = math.acos(min(max(fingers[0] * OUTWARD[side], -1), 1))
        axis = OUTWARD[side] * _normalise(np.array([0, -fingers[2], fingers[1]]))
        swing = min(swing, _WRIST_SWING, 1.5 * (math.pi - swing))
        hand_turn = _turn_round(axis, swing * (1 - 0.4 * axis[1] ** 2)) @ _turn_round(_ALONG, 0.45 * angle)
    upper, hinge = _solve_bones(body, side, collar, twist @ (forearm + hand_turn @ offset), way, elbow)
    return np.array([collar.T @ upper, hinge @ twist, hand_turn])


def keep_arm_clear(cue: Cue, pose: BentPose, side: int, arm: np.ndarray) -> np.ndarray:
    """`arm` (3, 3, 3), with its hand and elbow kept on the shoulder's side of any collider."""
    body, collar, shoulder = cue.body, pose.world[COLLARS[side]], pose.positions[ARMS[side, 0]]
    upper, forearm = body.skeleton.offsets[ARMS[side, 1:]]
    lower = forearm + arm[2] @ locate_palm(body, side)
    elbow = collar @ arm[0] @ upper
    ends = np.array([elbow, elbow + collar @ arm[0] @ arm[1] @ lower])
    radii = body.capsule_body.point_radii[body.pin_points[side, 0]] * np.array([1.6, 0.9])
    frame, starts = cue.step * body.frames_per_step, np.tile(pose.positions[COLLARS[side]], (2, 1))
    near = body.terrain.find_contacts(shoulder + ends, radii, 0, frame, starts, 0)
    if not len(near.spheres):
        return arm
    ends[near.spheres] -= (near.gaps * np.where(near.spheres, 1, 2))[:, None] * near.normals
    twist = _turn_round(_ALONG, math.atan2(-arm[1, 1, 2], arm[1, 1, 1]))
    pointing = ends[0] - ends[1] / 2 + 0.1 * collar @ arm[0] @ cross(np.array([0, -OUTWARD[side], 0]), -upper)
    turned, hinge = _solve_bones(body, side, collar, twist @ lower, ends[1], pointing)
    return np.array([collar.T @ turned, hinge @ twist, arm[2]])


def blend_arms(side: int, first: np.ndarray, last: np.ndarray, share: float, fastest: float = math.inf) -> np.ndarray:
    """Rotations (3, 3, 3) at `share` of the way from `first` to `last`, but no more than `fastest` radians.

    They are blended about the middle of each joint's range. The shortest arc may lead right out of a shoulder's.
    """
    middles = MIDDLES[ARMS[side]]
    start, end = matrix_to_rotvec(middles.swapaxes(1, 2) @ np.array([first, last]))
    return np.asarray(middles @ rotvec_to_matrix(start + clamp_norm(share * (end - start), fastest)))


def _solve_bones(
    body: ParticleBody, side: int, collar: np.ndarray, lower: np.ndarray, way: np.ndarray, elbow: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The upper arm's world rotation and the elbow's, which put the end of the bone `lower` at `way`."""
    upper, sign = body.skeleton.offsets[ARMS[side, 1]], OUTWARD[side]
    # The law of cosines, in the hinge's plane.
    first, second = complex(sign * upper[0], upper[2]), complex(sign * lower[0], lower[2])
    cosine = (way @ way - (upper[1] + lower[1]) ** 2 - abs(first) ** 2 - abs(second) ** 2) / (2 * abs(first * second))
    bend = min(max(math.acos(min(max(cosine, -1), 1)), _STRAIGHTEST), _MOST_BENT)
    hinge = _turn_round(_HINGE, -sign * (bend - cmath.phase(second / first)))
    # The least turn from the middle of the shoulder's range points the arm. It then swivels as far as that allows.
    middle = collar @ MIDDLES[ARMS[side, 0]]
    start, way = middle @ _normalise(upper + hinge @ lower), _normalise(way)
    swing = min(math.acos(min(max(start @ way, -1), 1)), _WIDEST_SHOULDER)
    pointed = _turn_round(_normalise(cross(start, way)), swing) @ middle
    own, wanted = -sign * pointed[:, 1], cross(_normalise(elbow), way)
    swivel = math.atan2(cross(own, wanted) @ way, own @ wanted) * min(3 * math.hypot(*wanted), 1)
    widest = 2 * math.acos(min(math.cos(_WIDEST_SHOULDER / 2) / math.cos(swing / 2), 1))
    swivel = math.copysign(min(abs(swivel), widest, 2 * (math.pi - abs(swivel))), swivel)
    return _turn_round(way, swivel) @ pointed, hinge


def _normalise(vector: np.ndarray) -> np.ndarray:
    vector = vector + 1e-9
    return np.asarray(vector / math.hypot(*vector))


def _turn_round(axis: Sequence[float] | np.ndarray, angle: float) -> np.ndarray:
    """(3, 3) about a unit axis, in a tenth of the time that `rotvec_to_matrix` takes for one."""
    (x, y, z), cos, sin = map(float, axis), math.cos(angle), math.sin(angle)
    rest = 1 - cos
    return np.array(
        [
            [cos + x * x * rest, x * y * rest - z * sin, x * z * rest + y * sin],
            [x * y * rest + z * sin, cos + y * y * rest, y * z * rest - x * sin],
            [x * z * rest - y * sin, y * z * rest + x * sin, cos + z * z * rest],
        ]
    )
