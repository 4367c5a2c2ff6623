"""From a BVH file's joints to a track for each person."""

from dataclasses import replace

import numpy as np

from ...errors import SurefootError
from ...motion.rotations import rotvec_to_matrix
from ...motion.skeleton import Skeleton
from ...motion.transforms import make_transforms
from ...rigs.hierarchy import BoneHierarchy
from ...rigs.mapping import BoneMappingError
from ...rigs.reading import read_rig
from ..captures import Ambiguity, RawCapture
from .parser import BvhFile, BvhJoint, decode, parse

_POP = 6.0
"""How many times farther than in the next frames the joints leap, after a first frame that is only a rest pose."""
_LEAST_POP = 0.1
"""As a share of the body's extent."""


def recognises(start: bytes) -> bool:
    return "HIERARCHY" in decode(start).upper()


def read(content: bytes) -> list[RawCapture]:
    """Each ROOT that is a person. Others are props or cameras."""
    bvh = parse(content)
    starts = [index for index, joint in enumerate(bvh.joints) if joint.parent is None]
    tracks, refusals = [], []
    for start, stop in zip(starts, [*starts[1:], len(bvh.joints)], strict=True):
        try:
            tracks.append(_person(bvh, bvh.joints[start:stop], start))
        except BoneMappingError as error:
            refusals.append(error)
    if not tracks:
        raise SurefootError(f"{refusals[0]} Import it with Blender's own BVH importer, and map its bones there.")
    return tracks


def _person(bvh: BvhFile, joints: list[BvhJoint], start: int) -> RawCapture:
    parents = tuple(None if joint.parent is None else joint.parent - start for joint in joints)
    rests, poses = np.empty((len(joints), 4, 4)), np.empty((len(bvh.values), len(joints), 4, 4))
    for index, (joint, parent) in enumerate(zip(joints, parents, strict=True)):
        rests[index], poses[:, index] = make_transforms(np.eye(3), np.array(joint.offset)), _local(joint, bvh.values)
        if parent is not None:
            rests[index], poses[:, index] = rests[parent] @ rests[index], poses[:, parent] @ poses[:, index]

    notes = []
    if _starts_with_a_rest_pose(poses[:8, :, :3, 3]):
        poses[0] = poses[1] @ np.linalg.inv(poses[2]) @ poses[1]
        notes.append("Its first frame is a rest pose, and was replaced by the start of the motion.")
    if len(poses) != bvh.stated_frames:
        notes.append(f"It says that it has {bvh.stated_frames} frames, but holds {len(poses)}.")
    motion, metres = read_rig(BoneHierarchy(tuple(joint.name for joint in joints), parents, rests), poses, bvh.fps)
    rest = motion.skeleton.joints
    motion = replace(motion, skeleton=Skeleton(rest - rest[0] + Skeleton.mean().joints[0]))
    return RawCapture(motion, "Y", Ambiguity.UP | Ambiguity.TRAVEL, True, metres=metres).with_notes(*notes)


def _local(joint: BvhJoint, values: np.ndarray) -> np.ndarray:
    """(T, 4, 4) in its parent. As in Blender, a position channel takes the offset's place."""
    positions, rotations = np.tile(joint.offset, (len(values), 1)), np.eye(3)
    for channel, column in joint.channels.items():
        axis = "xyz".index(channel[0])
        if channel.endswith("position"):
            positions[:, axis] = values[:, column]
        elif channel.endswith("rotation"):
            rotations = rotations @ rotvec_to_matrix(np.outer(np.radians(values[:, column]), np.eye(3)[axis]))
    return make_transforms(rotations, positions)


def _starts_with_a_rest_pose(heads: np.ndarray) -> bool:
    leaps = np.linalg.norm(np.diff(heads, axis=0), axis=-1).max(1)
    return len(leaps) > 2 and leaps[0] > max(_POP * leaps[1:].max(), _LEAST_POP * np.ptp(heads[1], axis=0).max())
