"""Motion that is right as it is, although no bare floor in real time explains it."""

import numpy as np

from surefoot.core.motion.resampling import sample_motion
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.body import GRAVITY, Body
from tests.checks import lowest
from tests.clips import held_pose
from tools.sample_clip import add_capture_faults

FRAMES = 60
SECONDS = np.arange(FRAMES) / 30
UP = np.array([0.0, 0.0, 1.0])


def turn(*degrees):
    return rotvec_to_matrix(np.radians(degrees))


def both(joint, x, y=0, z=0):
    return {f"left_{joint}": turn(x, y, z), f"right_{joint}": turn(x, -y, -z)}


ARMS_DOWN = both("shoulder", 0, 0, -75)


def as_captured(motion, seed=0):
    """Capture's faults, without its guess that whatever is off the floor is in the air."""
    raised = np.outer(lowest(motion), UP)
    return add_capture_faults(motion.shifted(-raised), seed).shifted(raised)


def hand_places(motion):
    body = Body(motion.skeleton)
    return body.points(motion)[:, body.points_of("left_hand", "right_hand")]


def on_a_bed():
    return held_pose(FRAMES, pelvis=np.eye(3), **ARMS_DOWN).shifted(0.6 * UP)


def hanging():
    """Swings its legs under hands that stay at 2.6 m."""
    motion = held_pose(FRAMES, **both("shoulder", 0, 0, 80))
    motion.rotations[:, 0] = rotvec_to_matrix(np.outer(0.2 * np.sin(3 * SECONDS), [1, 0, 0])) @ Y_UP_TO_Z_UP
    return motion.shifted(2.6 * UP - hand_places(motion).mean(1))


def riding():
    seated = held_pose(FRAMES, **both("hip", -60, 0, 25), **both("knee", 70), **ARMS_DOWN)
    return seated.shifted(np.column_stack([0 * SECONDS, -2.5 * SECONDS, 0.8 + 0.03 * np.sin(12 * SECONDS)]))


def skating():
    return held_pose(FRAMES, **ARMS_DOWN).shifted(np.outer(SECONDS, [0, -2, 0]))


def pushing_a_wall():
    """Leans 22 degrees toward -Y on flat feet, with its arms out in front."""
    return held_pose(FRAMES, pelvis=turn(112, 0, 0), **both("ankle", -22), **both("shoulder", 0, -85, 0))


def slow_jump(performed, factor=3.3):
    return sample_motion(performed, np.arange(88, 128, 1 / factor), 30)


def off_a_ledge(performed, height=1.2):
    """The sample's jump, with its flight drawn out to fall `height` metres further."""
    speed = GRAVITY * 14 / 30 / 2
    count = round(30 * (speed + np.sqrt(speed**2 + 2 * GRAVITY * height)) / GRAVITY)
    flight = np.linspace(100, 114, count + 1)
    motion = sample_motion(performed, np.concatenate([np.arange(82, 100), flight, np.arange(115, 138)]), 30)
    body, air = Body(motion.skeleton), slice(18, 19 + count)
    centre, times = body.centre_of_mass(body.points(motion))[air, 2], np.arange(count + 1) / 30
    arc = np.linspace(centre[0] + height, centre[-1], count + 1) + GRAVITY / 2 * times * times[::-1]
    return motion.shifted(np.outer(np.concatenate([np.full(18, height), arc - centre, np.zeros(23)]), UP))


def pivoting():
    """Turns by 120 degrees on the ball of its left foot."""
    motion = held_pose(FRAMES, right_hip=turn(-40, 0, 0), right_knee=turn(70, 0, 0), **ARMS_DOWN)
    yaws = np.radians(120) / (1 + np.exp(-6 * (SECONDS - 1)))
    motion.rotations[:, 0] = rotvec_to_matrix(np.outer(yaws, UP)) @ Y_UP_TO_Z_UP
    return motion.shifted(-motion.in_world()[0][:, JOINT["left_foot"]] * [1, 1, 0])
