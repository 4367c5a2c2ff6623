"""Non-negative least squares by Lawson and Hanson's active sets, in numpy, since Blender has no scipy.

There are two forms because each is several times faster at its own job: `solve_nnls` for all the frames of a clip,
and `find_nnls_residual` for the single problem in a step of DROP.
"""

import numpy as np

_RIDGE = 1e-9
_TOLERANCE = 1e-6


def solve_nnls(columns: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Weights (N, K) >= 0 that bring `weights @ columns` (N, K, D) nearest to `targets` (N, D).

    All unfinished problems are stepped together. It suits a small D and columns of about unit length. A column of zeros
    is never used.
    """
    count, width, dimensions = columns.shape
    weights, free = np.zeros((count, width)), np.zeros((count, width), bool)
    at_optimum, unfinished = np.ones(count, bool), np.arange(count)
    for _ in range(20 * dimensions):
        basis, target, current = columns[unfinished], targets[unfinished], weights[unfinished]
        gain = np.einsum("nkd,nd->nk", basis, target - np.einsum("nk,nkd->nd", current, basis))
        gain[free[unfinished]] = 0
        grows = at_optimum[unfinished] & (gain.max(1, initial=0) > _TOLERANCE)
        going = grows | ~at_optimum[unfinished]
        if not going.any():
            break
        free[unfinished[grows], gain[grows].argmax(1)] = True
        unfinished, target, current = unfinished[going], target[going], current[going]

        # At most D columns are ever free, so they fit a D x D system.
        chosen = np.argsort(~free[unfinished], axis=1, kind="stable")[:, :dimensions]
        used = np.take_along_axis(basis[going] * free[unfinished, :, None], chosen[..., None], axis=1)
        gram = used @ used.swapaxes(1, 2) + _RIDGE * np.eye(chosen.shape[1])
        trial = np.zeros_like(current)
        np.put_along_axis(trial, chosen, np.linalg.solve(gram, used @ target[..., None])[..., 0], axis=1)

        negative = trial < 0
        step = np.where(negative, current / np.where(negative, current - trial, 1), 1).min(1, keepdims=True)
        moved = current + step * (trial - current)
        free[unfinished] &= moved > 1e-12
        weights[unfinished] = moved * free[unfinished]
        at_optimum[unfinished] = ~negative.any(1)
    return weights


def find_nnls_residual(columns: np.ndarray, target: np.ndarray, enough: float) -> np.ndarray:
    """`target` (D,) less its best non-negative sum of `columns` (K, D). It stops once that is shorter than `enough`."""
    free, weights, residual = np.zeros(0, int), np.zeros(0), target
    for _ in range(3 * len(target) if len(columns) else 0):
        gains = columns @ residual
        best = gains.argmax()
        if residual @ residual <= enough**2 or gains[best] <= _TOLERANCE:
            break
        free, weights = np.concatenate([free, [best]]), np.concatenate([weights, [0.0]])
        while True:
            used = columns[free]
            gram = used @ used.T
            gram.flat[:: len(free) + 1] += _RIDGE
            trial = np.linalg.solve(gram, used @ target)
            negative = trial < 0
            if not negative.any():
                break
            weights = weights + (weights[negative] / (weights - trial)[negative]).min() * (trial - weights)
            free, weights = free[weights > 1e-12], weights[weights > 1e-12]
        weights, residual = trial, target - trial @ used
    return residual
