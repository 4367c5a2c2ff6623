"""The normal equations of `PointResiduals`, by the composite rigid body algorithm, which never forms a Jacobian.

A residual along d at the place p changes by w . s with an unknown whose twist is s, where w = (d, p x d) is its wrench.
So J' J for two unknowns is s' (sum of w w') s, over the residuals on the joints that both unknowns move. Those sums,
the *stiffnesses*, are gathered for each joint and then added up the tree, once for all terms.
"""

from typing import Any

from ..compiling import compiled, cross, kernel, read_vector


@compiled
def _dot(a: Any, b: Any) -> float:
    """Of six numbers. This and `_multiply` are written out, so that their results stay in registers."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4] + a[5] * b[5]


@compiled
def _multiply(m: Any, v: Any) -> Any:
    return _dot(m[0], v), _dot(m[1], v), _dot(m[2], v), _dot(m[3], v), _dot(m[4], v), _dot(m[5], v)


@kernel()
def gather_stiffnesses(
    stiffnesses: Any, pulls: Any, slots: Any, carriers: Any, arms: Any, errors: Any, weights: Any, directions: Any,
    stencil: Any, wrenches: Any,
) -> None:  # fmt: skip
    """Add `PointResiduals`. Their `arms` (T, P, 3) lead from the root to their places.

    stiffnesses: (slots, K, 22, 6, 6), between frame t, which is at `slots[t]`, and the frame k slots later.
    pulls: (slots, 22, 6), the sums of each residual times its wrench.
    directions: (N, P, A, 3), or (1, 1, A, 3) for all.
    wrenches: (3, 6) working memory.
    """
    varies = int(directions.shape[1] > 1)
    for n in range(len(errors)):
        for point in range(len(carriers)):
            for axis in range(errors.shape[2]):
                weight = weights[n, point, axis]
                if weight == 0:
                    continue
                joint, direction = carriers[point], directions[n * varies, point * varies, axis]
                for i in range(len(stencil)):
                    torque = cross(read_vector(arms[n + i, point], 0), read_vector(direction, 0))
                    for a in range(3):
                        wrenches[i, a] = weight * stencil[i] * direction[a]
                        wrenches[i, 3 + a] = weight * stencil[i] * torque[a]
                for i in range(len(stencil)):
                    slot = slots[n + i]
                    for a in range(6):
                        pulls[slot, joint, a] += weight * errors[n, point, axis] * wrenches[i, a]
                    for j in range(len(stencil)):
                        k = slots[n + j] - slot
                        if k >= 0:
                            w = wrenches[j]
                            other = w[0], w[1], w[2], w[3], w[4], w[5]
                            for a in range(6):
                                own = wrenches[i, a]
                                for b in range(6):
                                    stiffnesses[slot, k, joint, a, b] += own * other[b]


@kernel()
def add_stiffnesses(
    blocks: Any, gradient: Any, stiffnesses: Any, pulls: Any, twists: Any, parents: Any, unknown_joints: Any,
    above: Any, first: int,
) -> None:  # fmt: skip
    """Add what was gathered to the normal equations of the unknowns from `first` on, and leave zeros in its place.

    `twists` (slots, unknowns, 6) are in the order of the slots. `above` (unknowns,) is the last earlier unknown that
    moves each one's joint, or -1.
    """
    count, unknowns = twists.shape[:2]
    for slot in range(count):
        for joint in range(len(parents) - 1, 0, -1):
            for a in range(6):
                pulls[slot, parents[joint], a] += pulls[slot, joint, a]
        for u in range(first, unknowns):
            for a in range(6):
                gradient[slot, u] += twists[slot, u, a] * pulls[slot, unknown_joints[u], a]
        for joint in range(len(parents)):
            for a in range(6):
                pulls[slot, joint, a] = 0.0
        for k in range(min(stiffnesses.shape[1], count - slot)):
            sums = stiffnesses[slot, k]
            for joint in range(len(parents) - 1, 0, -1):
                parent = parents[joint]
                for a in range(6):
                    for b in range(6):
                        sums[parent, a, b] += sums[joint, a, b]
            for u in range(first, unknowns):
                # Each unknown v that moves u's joint shares u's whole stiffness with it, in both frames.
                v, later = u, _multiply(sums[unknown_joints[u]], twists[slot + k, u])
                while v >= first:
                    blocks[slot, v, k, u] += _dot(twists[slot, v], later)
                    v = above[v]
                if k:
                    v, earlier = above[u], _multiply(sums[unknown_joints[u]].T, twists[slot, u])
                    while v >= first:
                        blocks[slot, u, k, v] += _dot(twists[slot + k, v], earlier)
                        v = above[v]
            for joint in range(len(parents)):
                for a in range(6):
                    for b in range(6):
                        sums[joint, a, b] = 0.0
