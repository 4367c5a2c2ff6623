"""Capsules grown until they, and not the mesh, are first to meet the floor."""

from itertools import product

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import rotvec_to_matrix, transpose
from ...motion.skeleton import JOINT_COUNT, PARENTS, Skeleton
from ...motion.transforms import compute_swing, normalise
from ...scene.body import Body
from ..incremental import Incremental
from ..rest_pose import UP
from .skin import Skin, is_adjacent

_LOW = 0.08
"""Metres, on an adult, above the body's lowest point within which a part may come to touch the floor."""
_GIVE = 0.001
"""Metres by which the mesh may pass its capsules."""
_ON_ITS_SOLE = 0.3
"""The upward part of a foot's own up, above which the fit of its sole holds."""
_UPS = normalise(np.array([[0, 0, 4], [1, 0, 4], [-1, 0, 4], [0, 1, 4], [0, -1, 4]]))
"""The true up first, then tilted ones: physics will turn each part a little."""
_BEND = 0.2
"""Radians by which a fallen body's joints are typically bent about each axis."""
_MOST_FRAMES, _GROWTH_STEPS = 300, 16
_VERTICES_AT_ONCE = 256


def enclose_skin(motion: Motion, skin: Skin, within: float = _LOW) -> Incremental[Skeleton]:
    """The motion's skeleton, grown wherever `skin` comes `within` that height of the body's lowest point."""
    skeleton, body = motion.skeleton, Body(motion.skeleton)
    positions, rotations = motion[:: -(-len(motion) // _MOST_FRAMES)].in_world()
    heights, ups = (np.concatenate([up @ each for up in _UPS]) for each in (transpose(positions), rotations))
    offsets, radii, owners = body.point_offsets.copy(), body.point_radii.copy(), body.point_joints
    low = body.heights(body.carry(positions, rotations)).min(1) + within * skeleton.size
    for joint in np.unique(skin.joints):
        part = skin.on(joint) - skeleton.joints[joint]
        bottom = heights[:, joint] + (yield from _lowest(part, ups[:, joint]))
        own = np.flatnonzero(owners == (joint if joint in owners else PARENTS[joint]))
        is_foot = joint in owners[body.foot_points]
        counts = np.tile(bottom[: len(low)] < low, len(_UPS)) & ((ups[:, joint, 1] < _ON_ITS_SOLE) | (not is_foot))
        for _ in range(_GROWTH_STEPS):
            under = heights[:, owners] + (ups[:, owners] * offsets).sum(-1) - radii
            bare = np.where(counts, under[:, is_adjacent(joint, owners)].min(1) - bottom, 0)
            if bare[frame := bare.argmax()] < _GIVE:
                break
            point = own[under[frame, own].argmin()]
            ends, up = [point, point ^ 1], ups[frame, owners[point]]
            if is_foot:  # it swells upwards, so that its sole stays
                growth = bare[frame] / (1 - up[1])
                offsets[ends] += growth * UP
            else:  # half by swelling and half by moving, so that its far side stays
                growth = bare[frame] / 2
                offsets[point] -= growth * up
            radii[ends] += growth
    return Skeleton(skeleton.joints, np.column_stack([offsets.reshape(-1, 6), radii[::2]]))


def _lowest(part: np.ndarray, ups: np.ndarray) -> Incremental[np.ndarray]:
    """(N,) the least height of the vertices (V, 3) along each of `ups` (N, 3)."""
    lowest, ups = np.full(len(ups), np.inf), np.ascontiguousarray(ups.T)
    for start in range(0, len(part), _VERTICES_AT_ONCE):
        yield
        lowest = np.minimum(lowest, (part[start : start + _VERTICES_AT_ONCE] @ ups).min(0))
    return lowest


def make_tumbling_motion(skeleton: Skeleton) -> Motion:
    """The rest pose with each of its sides down in some frame, and again bent, so that no part hides behind another."""
    downs = np.array(list(product((-3.0, -1.0, 1.0, 3.0), repeat=3)))
    bends = np.random.default_rng(0).normal(0, _BEND, (len(downs), JOINT_COUNT, 3))
    downs, rotations = np.vstack([downs, downs]), rotvec_to_matrix(np.vstack([0 * bends, bends]))
    rotations[:, 0] = compute_swing(downs, np.array([0.0, 0.0, -1.0]))
    return Motion(rotations, np.zeros_like(downs), 1, skeleton)
