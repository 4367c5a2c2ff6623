from collections import Counter

import numpy as np
import pytest

from surefoot.core.drop.planning.get_up import propose_get_ups
from surefoot.core.motion.metrics import measure
from surefoot.core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, yaw_matrix
from surefoot.core.motion.skeleton import JOINT, Skeleton
from surefoot.core.scene.anatomy import JOINT_RANGES
from surefoot.core.scene.body import Body
from tests.clips import held_pose

TRUNK = [JOINT[name] for name in ("pelvis", "left_hip", "right_hip", "spine3", "left_shoulder", "right_shoulder")]


def plan_get_up(*args, **options):
    return next(propose_get_ups(*args, **options))[1]


def lying(roll_degrees):
    """Joints of a body on its back at 0, and on its front at 180, somewhere on the floor."""
    arms = {"left_shoulder": rotvec_to_matrix(np.array([0, 0, -1.3]))}
    arms["right_shoulder"] = arms["left_shoulder"].T
    pose = held_pose(pelvis=yaw_matrix(2.0) @ rotvec_to_matrix(np.radians([0, roll_degrees, 0])), **arms)
    return pose.in_world()[0][0] + [3, -2, 0]


@pytest.mark.parametrize("style", [-0.75, 0, 0.25, 0.5])
@pytest.mark.parametrize("roll_degrees", [0, 80, 180, -100])
def test_it_stands_up_from_where_it_lies_with_its_weight_on_the_floor(roll_degrees, style):
    positions = lying(roll_degrees)
    motion = plan_get_up(positions, Skeleton.mean(), style=style)
    joints, figures = motion.in_world()[0], measure(motion)
    assert motion.fps == 30 and 2.3 <= motion.seconds <= 3.3
    assert np.linalg.norm((joints[0] - positions)[TRUNK, :2], axis=1).mean() < 0.12
    hips = [pose[JOINT["left_hip"]] - pose[JOINT["right_hip"]] for pose in (joints[0], positions)]
    assert np.dot(*hips) > 0.6 * np.dot(hips[0], hips[0])
    assert joints[-1, JOINT["head"], 2] > 1.5
    assert figures.penetration_mm == figures.float_mm == 0
    assert figures.skate_mm < 2 and figures.unexplained_bw < 0.06 and figures.self_penetration_mm < 2
    steps = np.linalg.norm(np.diff(joints, axis=0), axis=-1).max(1)
    assert steps.max() < 0.18 and max(steps[0], steps[-1]) < 0.015
    turns = matrix_to_rotvec(motion.rotations[:, 1:])
    assert np.abs(turns - turns.clip(JOINT_RANGES[1:, :, 0], JOINT_RANGES[1:, :, 1])).max() < np.radians(10)


def test_a_child_with_long_legs_gets_up_on_a_raised_floor():
    joints = Skeleton.mean().joints
    joints[joints[:, 1] < -0.5, 1] *= 1.1
    skeleton = Skeleton(0.6 * joints)
    motion = plan_get_up(0.6 * lying(0) + [0, 0, 2], skeleton, floor_height=2)
    body = Body(skeleton)
    assert motion.skeleton is skeleton
    assert np.allclose(body.heights(body.points(motion)).min(1), 2)
    assert measure(motion, 2).skate_mm < 2


def test_a_cartoons_proportions_keep_every_way_in_range():
    joints = Skeleton.mean().joints * [1.8, 1, 1.8]
    joints[:, 1] = np.where(joints[:, 1] < -0.4, -0.4 + 0.35 * (joints[:, 1] + 0.4), 1.3 * joints[:, 1] + 0.12)
    for _, motion in propose_get_ups(lying(0), Skeleton(joints)):
        turns = matrix_to_rotvec(motion.rotations[:, 1:])
        assert np.abs(turns - turns.clip(JOINT_RANGES[1:, :, 0], JOINT_RANGES[1:, :, 1])).max() < np.radians(10)


def describe(motion):
    """Whether it sits up, lies on a hip, and kneels, on its way up."""
    joints, world = motion.in_world()
    is_low, (left, _, front), neck = joints[:, 0, 2] < 0.25, world[:, 0, 2].T, joints[:, JOINT["neck"], 2]
    kneels = (joints[:, [JOINT["left_knee"], JOINT["right_knee"]], 2].min(1) < 0.08) & (joints[:, 0, 2] > 0.4)
    return (
        (is_low & (front > 0.5) & (neck > 0.5)).any(),
        (is_low & (abs(left) > 0.6) & (neck > 0.5)).any(),
        kneels.any(),
    )


def test_the_way_up_depends_on_how_it_lies_on_the_style_and_on_grogginess():
    def count_ways(roll_degrees, grogginess=0.25):
        styles, positions = np.linspace(-1, 1, 8, endpoint=False), lying(roll_degrees)
        return Counter(describe(plan_get_up(positions, Skeleton.mean(), 0, style, grogginess)) for style in styles)

    sits_up, on_a_hip = (True, False, False), (False, True, True)
    kneels, pushes_up = (False, False, True), (False, False, False)
    from_the_back = count_ways(0)
    assert from_the_back.most_common()[0][0] == sits_up and len(from_the_back) > 1
    assert count_ways(90).most_common()[0][0] == count_ways(-90).most_common()[0][0] == on_a_hip
    assert set(count_ways(180)) == {kneels, pushes_up}
    assert count_ways(180, grogginess=1)[kneels] > count_ways(180, grogginess=0)[kneels]
