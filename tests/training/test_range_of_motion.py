import numpy as np

from surefoot.core.drop.range_of_motion import RangeOfMotion
from surefoot.core.motion.rotations import matrix_to_rotvec
from surefoot.core.motion.skeleton import JOINT
from surefoot.training.range_of_motion.dataset import compute_positions


def test_the_recipe_learns_that_knees_do_not_bend_backward(run_recipe, corpus, use_model, performed, tmp_path):
    out = tmp_path / "range_of_motion.npz"
    run_recipe("range_of_motion", corpus, out, steps=150, skeletons=4, poses_per_skeleton=500, held_out_poses=200)
    use_model(out)
    poses = matrix_to_rotvec(performed.rotations[[0, 0]])
    poses[1, [JOINT["left_knee"], JOINT["right_knee"]], 0] = -1.5
    model, (standing, bent) = RangeOfMotion(performed.skeleton), compute_positions(poses, performed.skeleton)
    assert np.array_equal(model.project(standing), standing)
    assert abs(model.project(bent) - bent).max() > 0.1
