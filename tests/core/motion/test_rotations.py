import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.transform import Rotation

from surefoot.core.motion import rotations

ROTVECS = arrays(float, (4, 3), elements=st.floats(-7, 7))


@given(ROTVECS)
def test_matrices_agree_with_scipy(rotvecs):
    expected = Rotation.from_rotvec(rotvecs).as_matrix()
    np.testing.assert_allclose(rotations.rotvec_to_matrix(rotvecs), expected, atol=1e-12)


@given(ROTVECS)
def test_quaternions_agree_with_scipy_up_to_sign(rotvecs):
    rotation = Rotation.from_rotvec(rotvecs)
    dots = (rotations.matrix_to_quaternion(rotation.as_matrix()) * rotation.as_quat(scalar_first=True)).sum(-1)
    np.testing.assert_allclose(abs(dots), 1)


@pytest.mark.parametrize("angle", [0, 1e-12, 1e-6, 1, np.pi - 1e-9, np.pi, np.pi + 0.1])
@pytest.mark.parametrize("axis", [(1, 0, 0), (0, -1, 0), (0.6, 0, 0.8)])
def test_rotvecs_survive_the_awkward_angles_and_go_the_short_way(angle, axis):
    matrix = Rotation.from_rotvec(angle * np.array(axis)).as_matrix()
    rotvec = rotations.matrix_to_rotvec(matrix)
    assert np.linalg.norm(rotvec) <= np.pi + 1e-12
    np.testing.assert_allclose(Rotation.from_rotvec(rotvec).as_matrix(), matrix, atol=1e-12)


def test_two_full_turns_have_no_sign_flip():
    quaternions = rotations.matrix_to_quaternion(rotations.yaw_matrix(np.linspace(0, 4 * np.pi, 50)))
    continuous = rotations.make_continuous(quaternions)
    assert ((continuous[1:] * continuous[:-1]).sum(-1) > 0.9).all()
    np.testing.assert_allclose(abs(continuous), abs(quaternions))


@given(ROTVECS, ROTVECS)
def test_cross_matrix_crosses(a, b):
    np.testing.assert_allclose(rotations.rotate(rotations.cross_matrix(a), b), np.cross(a, b), atol=1e-12)
