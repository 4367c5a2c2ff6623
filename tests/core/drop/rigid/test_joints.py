import numpy as np

from surefoot.core.drop.character.particles import MASS_SHARES
from surefoot.core.drop.rigid.body import RigidBody, RigidDrive
from surefoot.core.drop.rigid.joints import clamp_angles, compose_angles, mirror_angles, split_pose, write_angles
from surefoot.core.drop.settings import RigidSettings
from surefoot.core.motion.motion import Motion
from surefoot.core.motion.rotations import quaternion_to_matrix, rotvec_to_matrix
from surefoot.core.motion.skeleton import Skeleton
from surefoot.core.scene.body import GRAVITY, Body
from surefoot.core.scene.terrain import Terrain


def test_any_pose_splits_into_angles_in_range_and_mounts_that_make_up_the_rest():
    poses = rotvec_to_matrix(np.random.default_rng(0).normal(0, 0.8, (50, 22, 3)))
    angles, mounts = split_pose(poses)
    np.testing.assert_allclose(angles, clamp_angles(angles), atol=1e-8)
    np.testing.assert_allclose(quaternion_to_matrix(mounts) @ compose_angles(angles), poses, atol=1e-9)


def test_a_written_pose_mirrors():
    left, right = (
        write_angles(**{f"{side}_{part}": (-20, -30, 15) for part in ("hip", "shoulder")}) for side in ("left", "right")
    )
    assert left.any()
    np.testing.assert_allclose(mirror_angles(left), right, atol=1e-9)


def test_the_rigid_body_takes_over_the_pose_and_its_momentum(performed):
    pose = Motion(performed.rotations[60:61], np.array([[0, 0, 5.0]]), 30, Skeleton.mean())
    rigid = RigidBody(Body(pose.skeleton), 70, Terrain(), 1 / 30, 0, RigidSettings())
    travel = np.tile([0.1, -0.05, 0], (22, 1))
    state = rigid.take_over(pose.rotations[0], pose.root[0], travel)
    after = rigid.step(state, RigidDrive(state.angles, np.ones(22), state.mounts), 0 * travel, np.array([0, 1]), [])
    moved = after.positions - pose.in_world()[0][0]
    np.testing.assert_allclose(MASS_SHARES @ moved, [0.1, -0.05, -0.6 * GRAVITY / 900], atol=1e-3)
    assert np.ptp(moved, axis=0).max() < 2e-3
