import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline, CubicSpline
from scipy.spatial.transform import Rotation, Slerp

from surefoot.core.motion.resampling import (
    compute_spline_slopes,
    sample_linearly,
    sample_motion,
    sample_spline,
    slerp_rotations,
)
from surefoot.core.motion.rotations import make_continuous, matrix_to_quaternion, quaternion_to_matrix


@pytest.mark.parametrize("count", [2, 3, 4, 7, 33, 64, 5000])
def test_the_natural_spline_is_scipys(count):
    random = np.random.default_rng(count)
    values, frames = random.normal(size=(count, 2, 3)), random.uniform(-1, count, 500)
    spline = CubicSpline(np.arange(count), values, bc_type="natural")
    np.testing.assert_allclose(sample_spline(values, frames), spline(frames), rtol=0, atol=1e-12)
    np.testing.assert_allclose(compute_spline_slopes(values), spline(np.arange(count), 1), rtol=0, atol=1e-12)


def test_given_slopes_make_a_hermite_spline():
    values, slopes = np.random.default_rng(0).normal(size=(2, 9, 3))
    frames = np.linspace(0, 8, 50)
    wanted = CubicHermiteSpline(np.arange(9), values, slopes)(frames)
    np.testing.assert_allclose(sample_spline(values, frames, slopes), wanted, rtol=0, atol=1e-12)


@pytest.mark.parametrize("frames", [[-0.5, 0.2], [70.3, 71, 70.9], [148.5, 149.7], [0, 149], []])
def test_a_few_frames_of_a_motion_lie_on_the_whole_clips_spline(captured, frames):
    keys, sampled = np.arange(len(captured)), sample_motion(captured, np.array(frames), 60)
    quaternions = make_continuous(matrix_to_quaternion(captured.rotations))
    root, turns = (CubicSpline(keys, values, bc_type="natural")(frames) for values in (captured.root, quaternions))
    np.testing.assert_allclose(sampled.root, root, rtol=0, atol=1e-12)
    np.testing.assert_allclose(sampled.rotations, quaternion_to_matrix(turns), rtol=0, atol=1e-12)
    assert sampled.fps == 60


def test_linear_samples_are_held_beyond_the_ends():
    assert sample_linearly(np.array([0.0, 4, 2]), np.array([-3, 0.25, 1.5, 2, 9])).tolist() == [0, 1, 3, 2, 2]


def test_slerp_is_scipys():
    rotations, frames = Rotation.from_rotvec(np.random.default_rng(0).normal(size=(5, 3))), np.linspace(-1, 5, 31)
    wanted = Slerp(np.arange(5), rotations)(frames.clip(0, 4)).as_matrix()
    np.testing.assert_allclose(slerp_rotations(rotations.as_matrix(), frames), wanted, atol=1e-12)


@pytest.mark.parametrize("sample", [sample_linearly, sample_spline])
def test_a_single_frame_is_held(sample):
    assert sample(np.array([[1.0, 2.0]]), np.array([-1, 0, 0.5])).tolist() == [[1, 2]] * 3
