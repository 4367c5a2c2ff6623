import numpy as np
import scipy.optimize
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.nnls import solve_nnls


@given(seed=st.integers(0, 10_000), width=st.integers(1, 40), dimensions=st.integers(1, 6))
def test_comes_as_near_as_scipy(seed, width, dimensions):
    random = np.random.default_rng(seed)
    columns, targets = random.normal(size=(5, width, dimensions)), random.normal(size=(5, dimensions))
    columns /= np.linalg.norm(columns, axis=-1, keepdims=True)
    weights = solve_nnls(columns, targets)
    assert (weights >= 0).all()
    for basis, target, found in zip(columns, targets, weights, strict=True):
        assert np.linalg.norm(found @ basis - target) <= scipy.optimize.nnls(basis.T, target)[1] + 1e-3


def test_zero_and_repeated_columns_do_no_harm():
    weights = solve_nnls(np.array([[[0.0, 0], [1, 0], [1, 0], [0, 1]]]), np.array([[2.0, -1]]))[0]
    np.testing.assert_allclose([weights[0], weights[1] + weights[2], weights[3]], [0, 2, 0], atol=1e-6)
