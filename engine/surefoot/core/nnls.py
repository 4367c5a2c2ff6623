"""Non-negative least squares by Lawson and Hanson's active sets, in numpy, since Blender has no scipy."""

import numpy as np

_RIDGE = 1e-9
_TOLERANCE = 1e-6
_WORTH_DROPPING = 0.75
"""Finished problems are dropped once under this share is left. Until then a step leaves them as they are."""


def solve_nnls(columns: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Weights (N, K) >= 0 that bring `weights @ columns` (N, K, D) nearest to `targets` (N, D).

    All unfinished problems are stepped together. It suits a small D and columns of about unit length. A column of zeros
    is never used.
    """
    count, width, dimensions = columns.shape
    weights, unfinished = np.zeros((count, width)), np.arange(count if width else 0)
    # At most D columns are ever free, so each problem keeps them in D slots. An empty slot has a column of zeros.
    chosen, free = np.zeros((count, dimensions), int), np.zeros((count, dimensions), bool)
    used, current = np.zeros((count, dimensions, dimensions)), np.zeros((count, dimensions))
    at_optimum, ridge = np.ones(count, bool), _RIDGE * np.eye(dimensions)
    for steps_left in range(20 * dimensions if len(unfinished) else -1, -1, -1):
        gain = (columns @ (targets - np.einsum("ns,nsd->nd", current, used))[..., None])[..., 0]
        rows, slots = free.nonzero()
        gain[rows, chosen[rows, slots]] = 0
        weights[unfinished[rows], chosen[rows, slots]] = current[rows, slots]
        best = gain.argmax(1)
        grows = at_optimum & (gain[np.arange(len(best)), best] > _TOLERANCE) & ~free.all(1)
        going = grows | ~at_optimum
        if not (steps_left and going.any()):
            break
        rows, slots = grows.nonzero()[0], free[grows].argmin(1)
        chosen[rows, slots], free[rows, slots], used[rows, slots] = best[rows], True, columns[rows, best[rows]]
        if going.mean() < _WORTH_DROPPING:
            unfinished, columns, targets = unfinished[going], columns[going], targets[going]
            chosen, free, used, current = chosen[going], free[going], used[going], current[going]

        trial = np.linalg.solve(used @ used.swapaxes(1, 2) + ridge, used @ targets[..., None])[..., 0]
        negative = trial < 0
        step = np.where(negative, current / np.where(negative, current - trial, 1), 1).min(1, keepdims=True)
        current += step * (trial - current)
        rows, slots = (free & (current <= 1e-12)).nonzero()
        weights[unfinished[rows], chosen[rows, slots]] = current[rows, slots] = used[rows, slots] = 0
        free[rows, slots], at_optimum = False, np.asarray(~negative.any(1))
    return weights
