"""Small quadratic programs with lower bounds, by MuJoCo's projected Newton method, which runs in C."""

import mujoco
import numpy as np

_MOST_STARTS, _TOLERANCE, _NEAR_BOUND = 6, 1e-6, 1e-3


def solve_bounded_qp(matrix: np.ndarray, target: np.ndarray, least: np.ndarray) -> np.ndarray:
    """The x (N,) >= `least` that minimises x @ `matrix` @ x / 2 - `target` @ x. The matrix is positive definite."""
    count = len(target)
    solution, factor = np.zeros(count), np.empty((count, count + 7))
    for _ in range(_MOST_STARTS if count else 0):
        mujoco.mju_boxQP(solution, factor, None, matrix, -target, least, None)
        if abs(np.minimum(matrix.dot(solution) - target, solution - least)).max() < _TOLERANCE:
            break
        # The method can stall on an unknown that is nearly at its bound, so it starts again with that at its bound.
        solution = np.where(solution - least < _NEAR_BOUND, least, solution)
    return solution
