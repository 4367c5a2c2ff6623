import numpy as np

from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.scene.body import Body
from surefoot.core.scene.overlap import SOFT_TISSUE_DEPTH, find_overlaps
from tests.clips import held_pose


def test_the_rest_pose_does_not_pass_through_itself():
    motion = held_pose(1)
    body = Body(motion.skeleton)
    assert (find_overlaps(body, body.points(motion)).depth < SOFT_TISSUE_DEPTH).all()


def test_depths_agree_with_a_search_along_both_axes():
    motion = held_pose(1, left_hip=rotvec_to_matrix(np.array([0, 0, -0.3])))
    body = Body(motion.skeleton)
    points = body.points(motion)
    overlaps = find_overlaps(body, points, margin=0.05)

    axes = np.linspace(points[0, ::2], points[0, 1::2], 200, axis=1)
    expected = {}
    for first, second in body.collision_pairs:
        distance = np.linalg.norm(axes[first, :, None] - axes[second], axis=-1).min()
        depth = body.capsules[first].radius + body.capsules[second].radius - distance
        if depth > -0.05:
            expected[first, second] = depth
    assert [tuple(pair) for pair in overlaps.capsules] == list(expected)
    np.testing.assert_allclose(overlaps.depth, list(expected.values()), atol=5e-4)
    assert overlaps.depth.max() > 0.03
