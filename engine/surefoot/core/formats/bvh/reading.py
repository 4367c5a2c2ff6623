"""From a BVH file's joints to a track for each person."""

from dataclasses import replace

import numpy as np

from ...errors import SurefootError
from ...motion.rotations import rotvec_to_matrix
from ...motion.skeleton import Skeleton
from ...rigs.mapping import UnmappedError
from ...rigs.matrices import matrices_of
from ...rigs.reading import read_rig
from ...rigs.tree import Tree
from ..track import Doubt, Track
from .text import Bvh, Joint, decoded, parse

_POP = 6.0
"""How many times farther than in the next frames the joints leap, after a first frame that is only a rest pose."""
_LEAST_POP = 0.1
"""As a share of the body's extent."""


def recognises(start: bytes) -> bool:
    return "HIERARCHY" in decoded(start).upper()


def read(content: bytes) -> list[Track]:
    """Each ROOT that is a person. Others are props or cameras."""
    bvh = parse(content)
    starts = [index for index, joint in enumerate(bvh.joints) if joint.parent is None]
    tracks, refusals = [], []
    for start, stop in zip(starts, [*starts[1:], len(bvh.joints)], strict=True):
        try:
            tracks.append(_person(bvh, bvh.joints[start:stop], start))
        except UnmappedError as error:
            refusals.append(error)
    if not tracks:
        raise SurefootError(f"{refusals[0]} Import it with Blender's own BVH importer, and map its bones there.")
    return tracks


def _person(bvh: Bvh, joints: list[Joint], start: int) -> Track:
    parents = tuple(None if joint.parent is None else joint.parent - start for joint in joints)
    rests, poses = np.empty((len(joints), 4, 4)), np.empty((len(bvh.values), len(joints), 4, 4))
    for index, (joint, parent) in enumerate(zip(joints, parents, strict=True)):
        rests[index], poses[:, index] = matrices_of(np.eye(3), np.array(joint.offset)), _local(joint, bvh.values)
        if parent is not None:
            rests[index], poses[:, index] = rests[parent] @ rests[index], poses[:, parent] @ poses[:, index]

    notes = []
    if _starts_with_a_rest_pose(poses[:8, :, :3, 3]):
        poses[0] = poses[1] @ np.linalg.inv(poses[2]) @ poses[1]
        notes.append("Its first frame is a rest pose, and was replaced by the start of the motion.")
    if len(poses) != bvh.stated_frames:
        notes.append(f"It says that it has {bvh.stated_frames} frames, but holds {len(poses)}.")
    motion, metres = read_rig(Tree(tuple(joint.name for joint in joints), parents, rests), poses, bvh.fps)
    rest = motion.skeleton.joints
    motion = replace(motion, skeleton=Skeleton(rest - rest[0] + Skeleton.mean().joints[0]))
    return Track(motion, "Y", Doubt.UP | Doubt.TRAVEL, True, metres=metres).noting(*notes)


def _local(joint: Joint, values: np.ndarray) -> np.ndarray:
    """(T, 4, 4) in its parent. As in Blender, a position channel takes the offset's place."""
    positions, rotations = np.tile(joint.offset, (len(values), 1)), np.eye(3)
    for channel, column in joint.channels.items():
        axis = "xyz".index(channel[0])
        if channel.endswith("position"):
            positions[:, axis] = values[:, column]
        elif channel.endswith("rotation"):
            rotations = rotations @ rotvec_to_matrix(np.outer(np.radians(values[:, column]), np.eye(3)[axis]))
    return matrices_of(rotations, positions)


def _starts_with_a_rest_pose(heads: np.ndarray) -> bool:
    leaps = np.linalg.norm(np.diff(heads, axis=0), axis=-1).max(1)
    return len(leaps) > 2 and leaps[0] > max(_POP * leaps[1:].max(), _LEAST_POP * np.ptp(heads[1], axis=0).max())
