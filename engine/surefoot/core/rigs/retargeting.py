"""The inverse of reading: where a rig's bones go to perform a motion.

Each bone moves by as much as its joint differs from what was read. So whatever the motion cannot hold, such as the
bend of a fourth spine bone or a forearm's twist, stays as it was.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..motion.motion import Motion
from ..motion.rotations import rotate, transpose
from ..motion.skeleton import JOINT, PARENTS
from ..motion.transforms import compute_swing, make_transforms
from .binding import Binding

SLIDE_TOLERANCE = 1e-4
"""Metres. A bone that is this near its place is not moved there."""


class RetargetedPoses(NamedTuple):
    """`poses` (T, B, 4, 4), and the bones that were turned or slid instead of just being carried by their parents."""

    poses: np.ndarray
    turned: set[int]
    slid: set[int]


def retarget(
    binding: Binding, old: np.ndarray, motion: Motion, metres: float, fixed: Collection[int] = ()
) -> RetargetedPoses:
    """`old` (T, B, 4, 4) is what `binding` read, in units `metres` long. `fixed` bones cannot leave their parents."""
    tree, heads, near = binding.tree, old[..., :3, 3], SLIDE_TOLERANCE / metres
    turns, places = _goals(binding, old, motion, metres)
    base = _base(binding)
    carrier = next((bone for bone in (base, *tree.ancestors(base)) if bone not in fixed), base)
    levers = _levers(binding, fixed)

    new = RetargetedPoses(old.copy(), set(), set())
    moves: dict[int | None, np.ndarray] = {None: np.eye(4)}
    for bone, parent in enumerate(tree.parents):
        pose = moves[parent] @ old[:, bone]
        turn, head = moves[parent][..., :3, :3], pose[:, :3, 3]
        if bone in turns:
            turn = turns[bone]
            new.turned.add(bone)
        elif bone in levers:
            end = levers[bone]
            reach = rotate(turn, heads[:, end] - heads[:, bone])
            if np.abs(head + reach - places[end]).max() > near:
                turn = compute_swing(reach, places[end] - head) @ turn
                new.turned.add(bone)
        place = heads[:, bone] + places[base] - heads[:, base] if bone == carrier else places.get(bone, head)
        if bone == carrier or (bone not in fixed and np.abs(place - head).max() > near):
            head = place
            new.slid.add(bone)
        moves[bone] = make_transforms(turn, head - rotate(turn, heads[:, bone]))
        new.poses[:, bone] = moves[bone] @ old[:, bone]
    return new


def _goals(
    binding: Binding, old: np.ndarray, motion: Motion, metres: float
) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
    """By bone: how it turns in the world (T, 3, 3), and where its head goes (T, 3)."""
    (positions_before, rotations_before), (positions, rotations) = binding.read_joints(old), motion.in_world()
    changes, heads = rotations @ transpose(rotations_before), old[..., :3, 3]
    joints = {bone: joint for joint, bone in enumerate(binding.bones) if bone is not None} | {_base(binding): 0}
    turns, places = {}, {}
    for bone, joint in joints.items():
        to_head = rotate(changes[:, binding.hosts[joint]], heads[:, bone] - positions_before[:, joint])
        turns[bone], places[bone] = changes[:, joint], positions[:, joint] / metres + to_head
    # Where the rig has no pivot for a joint, the bone before it makes up for that by pointing at the next.
    for bone, joint in joints.items():
        if (end := _next_bone(binding, joint)) is not None:
            reach = rotate(turns[bone], heads[:, end] - heads[:, bone])
            turns[bone] = compute_swing(reach, places[end] - places[bone]) @ turns[bone]
    return turns, places


def _next_bone(binding: Binding, joint: int) -> int | None:
    while PARENTS.count(joint) == 1:
        if (bone := binding.bones[joint := PARENTS.index(joint)]) is not None:
            return bone
    return None


def _base(binding: Binding) -> int:
    """The bone that carries the whole body: the pelvis, unless the spine hangs beside that."""
    pelvis, chest = binding.carriers[[0, JOINT["spine3"]]].tolist()
    fork = binding.tree.fork(pelvis, chest)
    return int(pelvis if fork is None else fork)


def _levers(binding: Binding, fixed: Collection[int]) -> dict[int, int]:
    """Bones that are no joint but hold out a fixed hip or collar, which only they can put in its place."""
    tree, levers = binding.tree, {}
    for joint, bone in enumerate(binding.bones):
        if bone is not None and bone in fixed and joint and PARENTS.count(PARENTS[joint]) > 1:
            lever = tree.parents[bone]
            if lever is not None and lever not in binding.bones and tree.parents.count(lever) == 1:
                levers[lever] = bone
    return levers
