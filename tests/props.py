"""The sample performer on steps, a ramp and a seat, with the props that they stand for."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from surefoot.core.motion.resampling import sample_motion
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.runs import find_runs
from surefoot.core.scene.body import Body
from surefoot.core.scene.contacts import Support
from tools.sample_clip.posing import _solve_leg

ANKLES, TOES = ([JOINT[f"{side}_{joint}"] for side in ("left", "right")] for joint in ("ankle", "foot"))
UP = np.array([0.0, 0.0, 1.0])


def foot_heights(motion):
    body = Body(motion.skeleton)
    return body.heights(body.points(motion))[:, body.foot_points].min(2)


def _with_feet(motion, feet_of, lifts, slope=0.0):
    """`motion` with its legs reaching for the feet of `feet_of`, raised by `lifts` (T, 2) and pitched up by `slope`."""
    ours, theirs = motion.turned(Y_UP_TO_Z_UP.T), feet_of.turned(Y_UP_TO_Z_UP.T)
    (joints, turns), pitch = theirs.in_world(), rotvec_to_matrix(np.array([-slope, 0, 0]))
    for side, (ankle, toes) in enumerate(zip(ANKLES, TOES, strict=True)):
        place = joints[:, ankle] + np.outer(lifts[:, side], [0, 1, 0])
        _solve_leg(
            ours.rotations, ours.root, ours.skeleton, side, place, pitch @ turns[:, ankle], theirs.rotations[:, toes]
        )
    return ours.turned(Y_UP_TO_Z_UP)


def walk_over(performed, ground, slope=0.0):
    """The sample's four steps, a little slower, over ground of height `ground(metres ahead)`. They lead along -Y."""
    walk = sample_motion(performed, np.minimum(np.arange(0, 90, 0.8), 81), 30)
    balls, frames = walk.in_world()[0][:, TOES], np.arange(len(walk))
    lifts = np.zeros((len(walk), 2))
    for side, down in enumerate((foot_heights(walk) < 0.003).T):
        stances = [(start, stop, ground(-balls[start, side, 1])) for start, stop in find_runs(down)]
        lifts[:, side] = stances[0][2]
        for (_, left, low), (landed, _, high) in pairwise(stances):
            share = np.clip((frames - left + 1) / (0.75 * (landed - left + 1)), 0, 1)
            lifts[:, side] += (high - low) * share**2 * (3 - 2 * share)
    hips = gaussian_filter1d(minimum_filter1d(lifts.min(1), 5), 2.5)
    return _with_feet(walk.shifted(np.outer(hips, UP)), walk, lifts, slope)


def platform(front, height):
    """From `front` metres ahead onward."""
    return Support("step", (0, -front - 2, height / 2), (4, 4, height))


def sitting_down(performed):
    """Stands, sits from frame 40 to 90, and stands again. Also the seat."""
    stand = sample_motion(performed, np.zeros(130), 30)
    share = gaussian_filter1d(np.interp(np.arange(130), [14, 36, 94, 116], [0, 1, 1, 0]), 2.5)
    rotations = stand.rotations.copy()
    rotations[:, 0] = rotations[:, 0] @ rotvec_to_matrix(np.outer(0.85 * np.sin(np.pi * share**1.6), [1, 0, 0]))
    moved = replace(stand, rotations=rotations).shifted(np.outer(share, [0, 0.36, 0]) - np.outer(share, 0.41 * UP))
    motion = _with_feet(moved, stand, np.zeros((130, 2)))
    body = Body(motion.skeleton)
    top = body.heights(body.points(motion))[65, body.points_of("pelvis")].min()
    return motion, Support("seat", (*(motion.root[65, :2] + np.array([0, 0.08])), top / 2), (0.4, 0.35, top))
