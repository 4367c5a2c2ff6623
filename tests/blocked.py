"""Clips as an animator blocks them: a few key poses, with each joint eased from one to the next."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from surefoot.core.motion.motion import Motion
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT, Skeleton
from surefoot.core.scene.body import Body

# Degrees: the trunk's lean, the thighs' lift, the knees' bend, the feet's point, the arms' swing and the elbows' bend.
STAND, CROUCH, PUSH = (0, 3, 6, 0, 0, 10), (40, 55, 90, 0, -45, 15), (18, -14, 8, 35, 110, 25)
TUCK, REACH, SQUAT = (12, 45, 70, 25, 125, 35), (10, 28, 20, 8, 60, 30), (38, 55, 88, 0, 45, 35)
JUMP_KEYS = (0, 10, 16, 28, 40, 46, 58)


def pose(lean, thigh, knee, point, swing, elbow):
    """Local rotations (22, 3, 3), facing -Y."""

    def turn(x=0, y=0, z=0):
        return rotvec_to_matrix(np.radians([x, y, z]))

    rotations = np.tile(np.eye(3), (22, 1, 1))
    rotations[0] = Y_UP_TO_Z_UP @ turn(0.6 * lean)
    rotations[[JOINT["spine1"], JOINT["spine2"]]], rotations[JOINT["neck"]] = turn(0.2 * lean), turn(-0.5 * lean)
    for side, out in (("left", 1), ("right", -1)):
        turns = {"hip": turn(-thigh - 0.6 * lean), "knee": turn(knee), "ankle": turn(point + thigh - knee)}
        turns |= {"shoulder": turn(-swing) @ turn(z=-62 * out), "elbow": turn(y=-elbow * out)}
        for name, rotation in turns.items():
            rotations[JOINT[f"{side}_{name}"]] = rotation
    return rotations


def block(keys, fps=30, size=1.0, stepped=False):
    """`keys` are (frame, angles, how far ahead the toes are, how high the lowest point is), for an adult in metres."""
    frames, angles, ahead, lift = (np.array(column) for column in zip(*keys, strict=True))
    skeleton, times = Skeleton.mean().scaled(size), np.arange(frames[-1] + 1)
    body = Body(skeleton)
    points = body.points(Motion(np.array([pose(*each) for each in angles]), np.zeros((len(keys), 3)), fps, skeleton))
    toes = points[:, body.foot_points[:, 4:].ravel(), 1].mean(1)
    root = np.column_stack([0 * toes, -size * ahead - toes, size * lift - body.heights(points).min(1)])
    if stepped:
        times = frames[np.searchsorted(frames, times, "right") - 1]
    rows = [0, *range(len(keys)), -1]  # a curve's ends are flat
    angles, root = (PchipInterpolator([-1, *frames, frames[-1] + 1], each[rows])(times) for each in (angles, root))
    return Motion(np.array([pose(*each) for each in angles]), root, fps, skeleton)


def block_jump(frames=JUMP_KEYS, length=0.8, lift=0.42, lands_on=0.0, **more):
    """By default it is floaty: 0.8 s in the air, for a rise that takes half as long."""
    poses = STAND, CROUCH, PUSH, TUCK, REACH, SQUAT, STAND
    ahead, lifts = np.array([0, 0, 0, 0.55, 1, 1, 1]) * length, (0, 0, 0, lift, lands_on, lands_on, lands_on)
    return block(list(zip(frames, poses, ahead, lifts, strict=True)), **more)
