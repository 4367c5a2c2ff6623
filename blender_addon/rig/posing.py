"""The inverse of reading: the bone channels that make an armature perform a motion.

Blender poses a bone as `pose = parent's pose @ parent's rest^-1 @ rest @ basis`, where the basis is what is keyed.
So bones are solved parents first, each for the basis that puts it where its joint is.
"""

import numpy as np

from ..core.motion.motion import Motion
from ..core.motion.rotations import rotate, transposed
from ..steps import Status, Steps
from ..takes.curves import Keys, keys_of
from .matrices import rotation_of, transform
from .reading import Reading
from .rig import Bone, Rig
from .rotation_modes import in_rotation_mode

SLIDE_TOLERANCE = 1e-4
"""Metres. A bone that need not move further than this from where its own keys put it keeps those keys."""


def pose_keys(reading: Reading, motion: Motion) -> Steps[Keys]:
    """Keys for each joint's rotation, and for the location of the bones that must move: as a rule only the pelvis."""
    rig, old = reading.rig, reading.samples.poses
    positions, in_world = motion.in_world()
    to_armature = np.linalg.inv(reading.to_world)
    heads = transform(to_armature[:, None], positions)
    turns = rotation_of(to_armature)[:, None] @ in_world @ reading.to_bone
    carrier = _carrier(rig)

    keys: Keys = {}
    new = old.copy()
    for index, bone in enumerate(rig.bones):
        yield Status("Making keys", index / len(rig.bones))
        parent_before, parent = _parent_pose(bone, old), _parent_pose(bone, new)
        pose = new[:, index]
        pose[:] = parent @ np.linalg.inv(parent_before) @ old[:, index]
        at_rest = parent @ _offset(rig, bone)

        if index in rig.joints:
            joint = rig.joints.index(index)
            pose[:, :3, :3] = turns[:, joint] * np.linalg.norm(old[:, index, :3, :3], axis=1, keepdims=True)
            unturned = rotation_of(at_rest if bone.inherits_rotation else bone.rest)
            name, values = in_rotation_mode(transposed(unturned) @ turns[:, joint], bone.rotation_mode)
            keys |= keys_of(f"{bone.path}.{name}", values)
            shift = heads[:, joint] - pose[:, :3, 3]
        elif index == carrier:
            shift = heads[:, 0] - old[:, rig.joints[0], :3, 3]
        else:
            continue

        slides = np.abs(rotate(reading.to_world[:, :3, :3], shift)).max() > SLIDE_TOLERANCE
        if index == carrier or (slides and not bone.connected):
            pose[:, :3, 3] += shift
            axes = (at_rest if bone.local_location else parent)[:, :3, :3]
            keys |= keys_of(f"{bone.path}.location", rotate(np.linalg.inv(axes), pose[:, :3, 3] - at_rest[:, :3, 3]))
    return keys


def _carrier(rig: Rig) -> int:
    """The bone that takes the body's travel. Blender ignores the location of a connected bone."""
    index = rig.joints[0]
    while rig.bones[index].connected and (parent := rig.bones[index].parent) is not None:
        index = parent
    return index


def _parent_pose(bone: Bone, poses: np.ndarray) -> np.ndarray:
    return np.broadcast_to(np.eye(4), (len(poses), 4, 4)) if bone.parent is None else poses[:, bone.parent]


def _offset(rig: Rig, bone: Bone) -> np.ndarray:
    return bone.rest if bone.parent is None else np.linalg.inv(rig.bones[bone.parent].rest) @ bone.rest
