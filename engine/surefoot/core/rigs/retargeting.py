"""Pose a rig's bones to perform a changed version of the motion that was read from them.

Each bone moves by the difference between its joint's old and new pose. So whatever the 22 joints cannot express, such
as the bend of a fourth spine bone or a forearm's twist, stays as it was.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..motion.motion import Motion
from ..motion.rotations import rotate, transpose
from ..motion.skeleton import JOINT, PARENTS
from ..motion.transforms import compute_swing, make_transforms
from .binding import Binding

_POSITION_TOLERANCE = 1e-4
"""Metres. A bone this near to its target is not translated, and so needs no location keys."""


class RetargetedPoses(NamedTuple):
    """World `poses` (T, B, 4, 4), and the bones that need rotation keys (`turned`) and location keys (`slid`).

    The other bones only follow their parents.
    """

    poses: np.ndarray
    turned: set[int]
    slid: set[int]


def retarget(
    binding: Binding, old: np.ndarray, motion: Motion, metres: float, fixed: Collection[int] = ()
) -> RetargetedPoses:
    """`old` (T, B, 4, 4) are the poses that `binding` read, and `metres` is the length of their unit.

    `fixed` bones cannot be translated relative to their parents, like Blender's connected bones.
    """
    hierarchy, heads, tolerance = binding.hierarchy, old[..., :3, 3], _POSITION_TOLERANCE / metres
    turns, targets = _compute_targets(binding, old, motion, metres)
    base = _find_base_bone(binding)
    root_motion_bone = next((bone for bone in (base, *hierarchy.ancestors(base)) if bone not in fixed), base)
    offset_bones = _find_offset_bones(binding, fixed)
    new = RetargetedPoses(old.copy(), set(), set())
    changes: dict[int | None, np.ndarray] = {None: np.eye(4)}  # in the world, from each bone's old pose to its new one
    for bone, parent in enumerate(hierarchy.parents):
        inherited = changes[parent] @ old[:, bone]
        turn, head = changes[parent][..., :3, :3], inherited[:, :3, 3]
        if bone in turns:
            turn = turns[bone]
            new.turned.add(bone)
        elif bone in offset_bones:
            child = offset_bones[bone]
            to_child = rotate(turn, heads[:, child] - heads[:, bone])
            if np.abs(head + to_child - targets[child]).max() > tolerance:
                turn = compute_swing(to_child, targets[child] - head) @ turn
                new.turned.add(bone)
        if bone == root_motion_bone:
            head = heads[:, bone] + targets[base] - heads[:, base]
            new.slid.add(bone)
        elif bone in targets and bone not in fixed and np.abs(targets[bone] - head).max() > tolerance:
            head = targets[bone]
            new.slid.add(bone)
        changes[bone] = make_transforms(turn, head - rotate(turn, heads[:, bone]))
        new.poses[:, bone] = changes[bone] @ old[:, bone]
    return new


def _compute_targets(
    binding: Binding, old: np.ndarray, motion: Motion, metres: float
) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
    """For each mapped bone, return its change of world rotation (T, 3, 3), and the new position of its head (T, 3)."""
    (old_positions, old_rotations), (positions, rotations) = binding.read_joints(old), motion.in_world()
    changes, heads = rotations @ transpose(old_rotations), old[..., :3, 3]
    joint_of = {bone: joint for joint, bone in enumerate(binding.bones) if bone is not None}
    joint_of[_find_base_bone(binding)] = 0
    turns, targets = {}, {}
    for bone, joint in joint_of.items():
        to_head = rotate(changes[:, binding.hosts[joint]], heads[:, bone] - old_positions[:, joint])
        turns[bone], targets[bone] = changes[:, joint], positions[:, joint] / metres + to_head
    # Aim each bone at the next one's target. That makes up for a joint between them at which the rig cannot bend.
    for bone, joint in joint_of.items():
        if (child := _find_next_bone(binding, joint)) is not None:
            to_child = rotate(turns[bone], heads[:, child] - heads[:, bone])
            turns[bone] = compute_swing(to_child, targets[child] - targets[bone]) @ turns[bone]
    return turns, targets


def _find_next_bone(binding: Binding, joint: int) -> int | None:
    """Return the first mapped bone below `joint`, unless the skeleton branches or ends before it."""
    while PARENTS.count(joint) == 1:
        if (bone := binding.bones[joint := PARENTS.index(joint)]) is not None:
            return bone
    return None


def _find_base_bone(binding: Binding) -> int:
    """Return the bone that moves the whole body: the pelvis or, if the spine is its sibling, their common ancestor."""
    pelvis, chest = binding.carriers[[0, JOINT["spine3"]]].tolist()
    ancestor = binding.hierarchy.find_common_ancestor(pelvis, chest)
    return int(pelvis if ancestor is None else ancestor)


def _find_offset_bones(binding: Binding, fixed: Collection[int]) -> dict[int, int]:
    """Map unmapped bones such as CMU's LHipJoint to their only child, where that is a fixed hip or collar.

    Rotating such a bone is the only way to move the child's head.
    """
    parents, children = binding.hierarchy.parents, {}
    for joint, bone in enumerate(binding.bones):
        if bone is not None and bone in fixed and joint and PARENTS.count(PARENTS[joint]) > 1:
            parent = parents[bone]
            if parent is not None and parent not in binding.bones and parents.count(parent) == 1:
                children[parent] = bone
    return children
