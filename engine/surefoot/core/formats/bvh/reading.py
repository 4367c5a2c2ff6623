"""Turn a parsed BVH file into a capture for each person."""

from dataclasses import replace

import numpy as np

from ...errors import SurefootError
from ...motion.kinematics import local_to_world
from ...motion.rotations import rotvec_to_matrix
from ...motion.skeleton import Skeleton
from ...motion.transforms import make_transforms
from ...rigs.hierarchy import BoneHierarchy
from ...rigs.mapping import BoneMappingError
from ...rigs.reading import read_rig
from ..body_model import BodyModel
from ..captures import Ambiguity, RawCapture
from ..containers.text_files import decode
from ..file_format import CaptureFile
from .parser import BvhFile, BvhJoint, parse

_POP_RATIO, _POP_FRAMES = 6.0, 8
"""A first frame is a rest pose if a joint then jumps this many times as far as in any other of the first frames."""
_SMALLEST_POP = 0.1
"""That jump must also exceed this share of the body's extent."""
_CHUNK_FRAMES = 1000
"""The poses of the longest file take a gigabyte, so their temporary copies are made a part at a time."""


def recognises(file: CaptureFile) -> bool:
    return file.container == "plain" and "HIERARCHY" in decode(file.head).upper()


def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    """Read each ROOT that is a humanoid, and skip props and cameras. BVH has a skeleton, so `model` is not used."""
    bvh = parse(file.read_bytes())
    roots = [index for index, joint in enumerate(bvh.joints) if joint.parent is None]
    people, errors = [], []
    for start, stop in zip(roots, [*roots[1:], len(bvh.joints)], strict=True):
        try:
            people.append(_read_person(bvh, start, stop))
        except BoneMappingError as error:
            errors.append(error)
    if not people:
        raise SurefootError(f"{errors[0]} Import it with Blender's own BVH importer, and map its bones there.")
    return people


def _read_person(bvh: BvhFile, start: int, stop: int) -> RawCapture:
    """Read the person whose joints are `bvh.joints[start:stop]`."""
    joints = bvh.joints[start:stop]
    parents = tuple(None if joint.parent is None else joint.parent - start for joint in joints)
    rests = local_to_world(make_transforms(np.eye(3), np.array([joint.offset for joint in joints])), parents)
    poses = np.empty((len(bvh.values), len(joints), 4, 4))
    for first in range(0, len(poses), _CHUNK_FRAMES):
        frames = slice(first, first + _CHUNK_FRAMES)
        local = np.stack([_compute_local_transforms(joint, bvh.values[frames]) for joint in joints], axis=1)
        poses[frames] = local_to_world(local, parents)
    notes = []
    if _starts_with_rest_pose(poses[:_POP_FRAMES, :, :3, 3]):
        poses[0] = poses[1] @ np.linalg.inv(poses[2]) @ poses[1]  # extrapolated back from the next two frames
        notes.append("Its first frame is a rest pose, and was replaced by the start of the motion.")
    if len(poses) != bvh.stated_frames:
        notes.append(f"It says that it has {bvh.stated_frames} frames, but holds {len(poses)}.")
    tails = rests[:, :3, 3] + [joint.end_site for joint in joints]
    for bone, parent in enumerate(parents):
        if parent is not None:
            tails[parent] = rests[bone, :3, 3]
    hierarchy = BoneHierarchy(tuple(joint.name for joint in joints), parents, rests, tails)
    motion, metres_per_unit = read_rig(hierarchy, poses, bvh.fps)
    # The root's OFFSET is arbitrary. Put the rest pelvis where SMPL-X has it, as other programs expect of a saved clip.
    rest_joints = motion.skeleton.joints
    motion = replace(motion, skeleton=Skeleton(rest_joints - rest_joints[0] + Skeleton.mean().joints[0]))
    raw = RawCapture(
        motion,
        "Y",
        Ambiguity.UP | Ambiguity.UNIT | Ambiguity.TRAVEL,
        has_stored_rate=True,
        metres_per_unit=metres_per_unit,
    )
    return raw.with_notes(*notes)


def _compute_local_transforms(joint: BvhJoint, values: np.ndarray) -> np.ndarray:
    """(T, 4, 4) in the parent's frame. As in Blender, a position channel replaces the offset and is not added to it."""
    positions, rotations = np.tile(joint.offset, (len(values), 1)), np.eye(3)
    for channel, column in joint.channels.items():
        axis = "xyz".index(channel[0])
        if channel.endswith("position"):
            positions[:, axis] = values[:, column]
        elif channel.endswith("rotation"):
            rotations = rotations @ rotvec_to_matrix(np.outer(np.radians(values[:, column]), np.eye(3)[axis]))
    return make_transforms(rotations, positions)


def _starts_with_rest_pose(positions: np.ndarray) -> bool:
    """`positions` (T, B, 3) are the joints in the first frames."""
    jumps = np.linalg.norm(np.diff(positions, axis=0), axis=-1).max(1)
    if len(jumps) <= 2:
        return False
    return bool(jumps[0] > max(_POP_RATIO * jumps[1:].max(), _SMALLEST_POP * np.ptp(positions[1], axis=0).max()))
