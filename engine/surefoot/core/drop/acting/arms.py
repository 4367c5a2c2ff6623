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
_MIDWAY = np.array([0.5, 0.5])


def locate_palm(body: ParticleBody, side: int) -> np.ndarray:
    """(3,) from the wrist to the middle of the palm, in the hand's axes."""
    return np.asarray(_MIDWAY.dot(body.capsule_body.point_offsets.take(body.pin_points[side], 0)))


def measure_reach(body: ParticleBody, side: int) -> float:
    """Metres from the shoulder to the wrist of a straight arm."""
    return sum(math.hypot(*bone) for bone in body.skeleton.offsets.take(ARMS[side, 1:], 0).tolist())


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
        hand_turn = _turn_round(axis.tolist(), swing * (1 - 0.4 * axis[1] ** 2)) @ _turn_round(_ALONG, 0.45 * angle)
    upper, hinge = _solve_bones(body, side, collar, twist.dot(forearm + hand_turn.dot(offset)), way, elbow)
    return np.array([collar.T.dot(upper), hinge.dot(twist), hand_turn])


def keep_arm_clear(cue: Cue, pose: BentPose, side: int, arm: np.ndarray) -> np.ndarray:
    """`arm` (3, 3, 3), with its hand and elbow kept on the shoulder's side of any collider."""
    body, collar, shoulder = cue.body, pose.world[COLLARS[side]], pose.positions[ARMS[side, 0]]
    upper, forearm = body.skeleton.offsets[ARMS[side, 1:]]
    lower = forearm + arm[2] @ locate_palm(body, side)
    ends = np.array([upper, upper + arm[1].dot(lower)]).dot(collar.dot(arm[0]).T)
    radii = body.capsule_body.point_radii[body.pin_points[side, 0]] * np.array([1.6, 0.9])
    frame, starts = cue.step * body.frames_per_step, pose.positions[COLLARS[side], None].repeat(2, 0)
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
    middles = MIDDLES.take(ARMS[side], 0)
    start, end = matrix_to_rotvec(middles.swapaxes(1, 2) @ np.array([first, last]))
    return np.asarray(middles @ rotvec_to_matrix(start + clamp_norm(share * (end - start), fastest)))


def _solve_bones(
    body: ParticleBody, side: int, collar: np.ndarray, lower: np.ndarray, way: np.ndarray, elbow: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The upper arm's world rotation and the elbow's, which put the end of the bone `lower` at `way`."""
    upper, sign = body.skeleton.offsets[ARMS[side, 1]], OUTWARD[side]
    # The law of cosines, in the hinge's plane.
    (upper_x, upper_y, upper_z), (lower_x, lower_y, lower_z) = upper.tolist(), lower.tolist()
    first, second = complex(sign * upper_x, upper_z), complex(sign * lower_x, lower_z)
    in_plane = float(way.dot(way)) - (upper_y + lower_y) ** 2
    cosine = (in_plane - abs(first) ** 2 - abs(second) ** 2) / (2 * abs(first * second))
    bend = min(max(math.acos(min(max(cosine, -1), 1)), _STRAIGHTEST), _MOST_BENT)
    hinge = _turn_round(_HINGE, -sign * (bend - cmath.phase(second / first)))
    # The least turn from the middle of the shoulder's range points the arm. It then swivels as far as that allows.
    middle = collar.dot(MIDDLES[ARMS[side, 0]])
    start, way = middle.dot(_normalise(upper + hinge.dot(lower))), _normalise(way)
    swing = min(math.acos(min(max(float(start.dot(way)), -1), 1)), _WIDEST_SHOULDER)
    pointed = _turn_round(_normalise(cross(start, way)).tolist(), swing).dot(middle)
    own, wanted = -sign * pointed[:, 1], cross(_normalise(elbow), way)
    swivel = math.atan2(cross(own, wanted).dot(way), own.dot(wanted)) * min(3 * math.hypot(*wanted.tolist()), 1)
    widest = 2 * math.acos(min(math.cos(_WIDEST_SHOULDER / 2) / math.cos(swing / 2), 1))
    swivel = math.copysign(min(abs(swivel), widest, 2 * (math.pi - abs(swivel))), swivel)
    return _turn_round(way.tolist(), swivel).dot(pointed), hinge


def _normalise(vector: np.ndarray) -> np.ndarray:
    """Of unit length, even for a zero vector."""
    x, y, z = vector.tolist()
    length = math.hypot(x := x + 1e-9, y := y + 1e-9, z := z + 1e-9)
    return np.array([x / length, y / length, z / length])


def _turn_round(axis: Sequence[float], angle: float) -> np.ndarray:
    """(3, 3) about a unit axis, in a tenth of the time that `rotvec_to_matrix` takes for one."""
    (x, y, z), cos, sin = axis, math.cos(angle), math.sin(angle)
    rest = 1 - cos
    return np.array(
        [
            [cos + x * x * rest, x * y * rest - z * sin, x * z * rest + y * sin],
            [x * y * rest + z * sin, cos + y * y * rest, y * z * rest - x * sin],
            [x * z * rest - y * sin, y * z * rest + x * sin, cos + z * z * rest],
        ]
    )
