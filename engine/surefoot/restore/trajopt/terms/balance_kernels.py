"""The compiled loops of the balance term. The letters are those of the derivation in balance.py."""

from typing import Any

import numpy as np

from ...compiling import compiled, cross, kernel, read_vector, solve_in_place

_NEWTON_STEPS, _HALVINGS = 12, 7
_ALONG, _CHANGE, _INVERSE_PRICE = 6, 7, 8
"""An edge's row holds A_k, then A_k . r, its change over a Newton step, and 1 / price_k."""


@compiled
def _take_newton_step(edges: Any, count: int, required: Any, residual: Any, hessian: Any, work: Any) -> bool:
    """Update `residual` and `hessian`. Returns whether r has converged."""
    change = work[6]
    for i in range(6):
        change[i] = required[i]
        for j in range(6):
            work[i, j] = i == j
    for k in range(count):
        if edges[k, _ALONG] >= 0:
            for i in range(6):
                for j in range(6):
                    work[i, j] += edges[k, _INVERSE_PRICE] * edges[k, i] * edges[k, j]
    for i in range(6):
        for j in range(6):
            hessian[i, j] = work[i, j]
    solve_in_place(work, change, len(change))
    largest = 0.0
    for i in range(6):
        change[i] -= residual[i]
        largest = max(largest, abs(change[i]))
    for k in range(count):
        total = 0.0
        for i in range(6):
            total += edges[k, i] * change[i]
        edges[k, _CHANGE] = total

    # The dual is convex, so halving the step stops helping once.
    length, least = 2.0, 1e300
    for _ in range(_HALVINGS):
        cost = 0.0
        for i in range(6):
            cost += (residual[i] + length / 2 * change[i] - required[i]) ** 2
        for k in range(count):
            cost += edges[k, _INVERSE_PRICE] * max(edges[k, _ALONG] + length / 2 * edges[k, _CHANGE], 0.0) ** 2
        if cost >= least:
            break
        length, least = length / 2, cost
    for i in range(6):
        residual[i] += length * change[i]
    for k in range(count):
        edges[k, _ALONG] += length * edges[k, _CHANGE]
    return largest <= 1e-6


@kernel()
def solve_contact_forces(
    required: Any, contacts: Any, rays: Any, inverse_prices: Any, residual: Any, magnitudes: Any, hessian: Any,
    edges: Any, work: Any,
) -> None:  # fmt: skip
    """Solve b = S(r) r in every frame, by Newton's method with a backtracking line search.

    That minimises the convex dual |r - b|^2 + sum max(A_k . r, 0)^2 / price_k. `required` (T, 6) is b. `contacts`
    (T, 42, 3) lead from c to where each point would push along its `rays` (T, 42, K, 3), or (1, 1, K, 3) if all share
    them, and `inverse_prices` (T, 42) are 0 where it cannot.
    r (T, 6), p (T, 42, K) and S (T, 6, 6) are written to the next three arrays, which hold zeros.
    `edges` (42 K, 9) and `work` (7, 6) are working memory.
    """
    for t in range(len(required)):
        count = np.intp(0)  # for a literal 0, numba would compile the step twice
        for point in range(contacts.shape[1]):
            own = rays[min(t, len(rays) - 1), min(point, rays.shape[1] - 1)]
            for ray in range(len(own) if inverse_prices[t, point] > 0 else 0):
                torque = cross(contacts[t, point], own[ray])
                for i in range(3):
                    edges[count, i], edges[count, 3 + i] = own[ray, i], torque[i]
                edges[count, _ALONG], edges[count, _INVERSE_PRICE] = 0.0, inverse_prices[t, point]
                count += 1
        for _ in range(_NEWTON_STEPS):
            if _take_newton_step(edges, count, required[t], residual[t], hessian[t], work):
                break
        count = np.intp(0)
        for point in range(contacts.shape[1]):
            for ray in range(rays.shape[2] if inverse_prices[t, point] > 0 else 0):
                magnitudes[t, point, ray] = inverse_prices[t, point] * max(edges[count, _ALONG], 0.0)
                count += 1


@kernel()
def differentiate_wrench(
    points: Any, twists: Any, masses: Any, levers: Any, scales: Any, point_joints: Any, parents: Any,
    unknown_joints: Any, side: int, jacobians: Any, sums: Any, wrenches: Any,
) -> None:  # fmt: skip
    """Fill `jacobians[n, side]` (6, unknowns) with `scales[n]` (6, 6) times the change of a wrench with frame n + side.

    Its force is the sum of `masses` (42,) times the `points` (T, 42, 3), which start at the root as the `twists` do.
    Its torque is the sum of `levers[n]` (42, 3) x the points. A point moves by v + w x p, and
    l x (v + w x p) = l x v + w (l . p) - p (l . w). So an unknown needs only the sums, over the points that it moves,
    of (l, m) times (p, 1). `sums` (22, 4, 4) and `wrenches` (6, unknowns) are working memory.
    """
    for n in range(len(jacobians)):
        for joint in range(len(parents)):
            for i in range(4):
                for j in range(4):
                    sums[joint, i, j] = 0.0
        for point in range(len(masses)):
            for i in range(4):
                factor = levers[n, point, i] if i < 3 else masses[point]
                for j in range(4):
                    sums[point_joints[point], i, j] += factor * (points[n + side, point, j] if j < 3 else 1.0)
        for joint in range(len(parents) - 1, 0, -1):
            for i in range(4):
                for j in range(4):
                    sums[parents[joint], i, j] += sums[joint, i, j]
        for unknown in range(len(unknown_joints)):
            moved, twist = sums[unknown_joints[unknown]], twists[n + side, unknown]
            v, w = read_vector(twist, 0), read_vector(twist, 3)
            swung, pushed = cross(w, read_vector(moved[3], 0)), cross((moved[0, 3], moved[1, 3], moved[2, 3]), v)
            for i in range(3):
                torque = pushed[i]
                for j in range(3):
                    torque += w[i] * moved[j, j] - w[j] * moved[j, i]
                wrenches[i, unknown], wrenches[3 + i, unknown] = moved[3, 3] * v[i] + swung[i], torque
        for i in range(6):
            for unknown in range(len(unknown_joints)):
                total = 0.0
                for j in range(6):
                    total += scales[n, i, j] * wrenches[j, unknown]
                jacobians[n, side, i, unknown] = total
