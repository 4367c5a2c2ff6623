import numpy as np

from surefoot.core.drop.character.particles import UP
from surefoot.core.drop.character.rotation_fitting import RotationFitter, limit_joint_speeds
from surefoot.core.drop.settings import PoseSettings
from surefoot.core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from surefoot.core.scene.body import Body


def test_rotations_come_back_from_particles(performed):
    fitter, (positions, world) = RotationFitter(Body(performed.skeleton), PoseSettings()), performed.in_world()
    last = performed.rotations[0], world[0]
    for frame in range(1, 90):
        last = fitter.fit(positions[frame], last, performed.rotations[frame], np.tile(UP, (2, 1)), np.full(5, -1))
        shown = fitter.place_root(positions[frame], last[1]) + fitter.locate_joints(last[1])
        np.testing.assert_allclose(shown, positions[frame], atol=0.003)
        assert np.linalg.norm(matrix_to_rotvec(transpose(last[1]) @ world[frame]), axis=1).max() < 0.5


def test_only_joints_that_turn_too_fast_are_slowed():
    turns = np.zeros((22, 3))
    turns[:2, 0] = 0.2, 1.0
    found = matrix_to_rotvec(limit_joint_speeds(rotvec_to_matrix(turns), np.tile(np.eye(3), (22, 1, 1)), 0.5))
    np.testing.assert_allclose(found[:2, 0], [0.2, 0.5])
