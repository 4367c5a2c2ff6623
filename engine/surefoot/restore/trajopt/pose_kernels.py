"""The compiled loops of `Linearisation`. Every step needs them, and numpy is slow on many small matrices."""

from typing import Any

import numpy as np

from ..compiling import cross, kernel


@kernel()
def turn_joints(rotations: Any, turns: Any, turned: Any) -> None:
    """Fill `turned` (N, 3, 3) with `rotations` (N, 3, 3) times those of the rotation vectors `turns` (N, 3)."""
    for n in range(len(turns)):
        axis = turns[n, 0], turns[n, 1], turns[n, 2]
        half = max(np.sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]) / 2, 1e-20)
        sine, cosine = np.sin(half) / half, np.cos(half)
        for i in range(3):  # Rodrigues's formula, for a row
            once = cross((rotations[n, i, 0], rotations[n, i, 1], rotations[n, i, 2]), axis)
            twice = cross(once, axis)
            for j in range(3):
                turned[n, i, j] = rotations[n, i, j] + sine * (cosine * once[j] + sine / 2 * twice[j])


@kernel()
def pose_body(
    local: Any, root: Any, parents: Any, offsets: Any, point_joints: Any, point_offsets: Any, joints: Any, world: Any,
    points: Any,
) -> None:  # fmt: skip
    """Fill `joints` and `world` as `Motion.in_world` does, and `points` as `Body.carry` does."""
    for t in range(len(root)):
        for i in range(3):
            joints[t, 0, i] = root[t, i]
            for j in range(3):
                world[t, 0, i, j] = local[t, 0, i, j]
            for joint in range(1, len(parents)):
                parent = parents[joint]
                x, y, z = world[t, parent, i, 0], world[t, parent, i, 1], world[t, parent, i, 2]
                bone = x * offsets[joint, 0] + y * offsets[joint, 1] + z * offsets[joint, 2]
                joints[t, joint, i] = joints[t, parent, i] + bone
                for j in range(3):
                    turned = x * local[t, joint, 0, j] + y * local[t, joint, 1, j] + z * local[t, joint, 2, j]
                    world[t, joint, i, j] = turned
            for point in range(len(point_joints)):
                place = joints[t, point_joints[point], i]
                for j in range(3):
                    place += world[t, point_joints[point], i, j] * point_offsets[point, j]
                points[t, point, i] = place


@kernel()
def fill_twists(joints: Any, world: Any, turn_joints: Any, turn_axes: Any, twists: Any) -> None:
    """Fill the last rows of `twists` (T, unknowns, 6): those of the turns about the `turn_axes` of `turn_joints`."""
    first = twists.shape[1] - len(turn_joints)
    for t in range(len(twists)):
        for turn in range(len(turn_joints)):
            joint, column = turn_joints[turn], turn_axes[turn]
            axis = world[t, joint, 0, column], world[t, joint, 1, column], world[t, joint, 2, column]
            place, root = joints[t, joint], joints[t, 0]
            moment = cross((place[0] - root[0], place[1] - root[1], place[2] - root[2]), axis)
            for i in range(3):
                twists[t, first + turn, i], twists[t, first + turn, 3 + i] = moment[i], axis[i]
