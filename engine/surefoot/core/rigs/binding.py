"""Relate a rig's bones to the 22 joints, and read the bones' poses as a motion."""

from dataclasses import dataclass

import numpy as np

from ..errors import SurefootError
from ..motion.kinematics import world_to_local
from ..motion.motion import Motion
from ..motion.rotations import rotate, transpose
from ..motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT, JOINT_NAMES, PARENT_OR_SELF, PARENTS, Skeleton
from ..motion.transforms import compute_swing, extract_rotation, transform_points
from ..scene.body import SIDES
from .hierarchy import BoneHierarchy, BoneMap
from .inferred_pose import infer_joint_axes
from .rest_pose import find_rest_axes, turn_to_t_pose
from .settings import BINDING_SETTINGS, BindingSettings
from .virtual_joints import assign_carriers, place_joints

_LONG_BONE_ENDS = [
    joint for joint, name in enumerate(JOINT_NAMES) if name.endswith(("knee", "ankle", "elbow", "wrist"))
]
_WITH_ONE_CHILD = [joint for joint in range(JOINT_COUNT) if PARENTS.count(joint) == 1]
_THEIR_CHILDREN = [PARENTS.index(joint) for joint in _WITH_ONE_CHILD]
_MOST_SAMPLE_FRAMES = 600


def pick_sample_frames(count: int) -> slice:
    """Return an even sample of `count` frames that is enough to measure a rig's proportions."""
    return slice(None, None, -(-count // _MOST_SAMPLE_FRAMES))


@dataclass(frozen=True, eq=False)
class Binding:
    """In the methods, `poses` (T, B, 4, 4) are the bones' world transforms. All lengths are in their unit.

    carriers: (22,) the bone that rotates each joint. A joint that the rig lacks uses a neighbour's.
    to_bone: (22, 3, 3) the carrier's world rotation is the joint's world rotation times this.
    hosts: (22,) the joint whose carrier positions each joint. Usually that is the joint itself.
    shifts: (22, 3) from the head of that carrier to the joint, in the T-pose.
    rest_joints: (22, 3) the T-pose, in SMPL's rest space.
    """

    hierarchy: BoneHierarchy
    bones: BoneMap
    carriers: np.ndarray
    to_bone: np.ndarray
    hosts: np.ndarray
    shifts: np.ndarray
    rest_joints: np.ndarray

    @classmethod
    def from_poses(
        cls,
        hierarchy: BoneHierarchy,
        bones: BoneMap,
        poses: np.ndarray,
        skinned: bool = False,
        smpl: bool = False,
        settings: BindingSettings = BINDING_SETTINGS,
    ) -> "Binding":
        """A `skinned` rig is taken to rest on flat soles. An `smpl` rig keeps its rest pose and joints exactly."""
        poses = poses[pick_sample_frames(len(poses))]
        carriers = np.zeros(JOINT_COUNT, int)
        for joint, bone in enumerate(bones):
            carriers[joint] = carriers[PARENTS[joint]] if bone is None else bone
        rest_heads = _locate_rest_joints(hierarchy, bones, carriers)
        _check_bone_lengths(hierarchy, carriers, rest_heads)

        in_bones = rotate(np.linalg.inv(hierarchy.rests[carriers, :3, :3]), rest_heads - hierarchy.heads[carriers])
        heads, bone_rotations = transform_points(poses[:, carriers], in_bones), extract_rotation(poses[:, carriers])
        origin = np.zeros(3)
        if (axes := find_rest_axes(rest_heads, settings)) is None:
            to_bone = infer_joint_axes(heads, bone_rotations, settings)
        else:
            to_t_pose = np.eye(3) if smpl else turn_to_t_pose(rest_heads @ axes.T, skinned, settings)
            to_bone = to_t_pose @ axes @ extract_rotation(hierarchy.rests[carriers])
            origin = axes @ rest_heads[0] * np.linalg.norm(poses[0, carriers[0], :3, 0])
        rotations = bone_rotations @ transpose(to_bone)

        t_heads = _measure_t_pose(heads, rotations)
        has_bone = np.array([bone is not None for bone in bones])
        t_joints = t_heads if smpl and has_bone.all() else place_joints(t_heads, has_bone, settings)
        rotated_by, hosts = assign_carriers(t_heads, has_bone, t_joints)
        shifts = t_joints - t_heads[hosts]
        joints = _measure_t_pose(heads[:, hosts] + rotate(rotations[:, hosts], shifts), rotations[:, rotated_by])
        rest_joints = joints + origin + shifts[0]
        return cls(hierarchy, bones, carriers[rotated_by], to_bone[rotated_by], hosts, shifts, rest_joints)

    def read_joints(self, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each joint's world position (T, 22, 3) and world rotation (T, 22, 3, 3)."""
        rotations = extract_rotation(poses[:, self.carriers]) @ transpose(self.to_bone)
        positions = poses[..., :3, 3][:, self.carriers[self.hosts]] + rotate(rotations[:, self.hosts], self.shifts)
        # Unmapped bones between two joints bend too, so aim each joint at its child, wherever its own bone points.
        joints, children = _WITH_ONE_CHILD, _THEIR_CHILDREN
        unbent = rotate(rotations[:, joints], self.rest_joints[children] - self.rest_joints[joints])
        rotations[:, joints] = (
            compute_swing(unbent, positions[:, children] - positions[:, joints]) @ rotations[:, joints]
        )
        return positions, rotations

    def read_motion(self, poses: np.ndarray, fps: float, metres: float) -> Motion:
        """Return the motion in metres, still in the axes of `poses`. `metres` is the length of their unit."""
        positions, rotations = self.read_joints(poses)
        return Motion(world_to_local(rotations), positions[:, 0] * metres, fps, Skeleton(self.rest_joints * metres))

    def points_to_t_pose(self, points: np.ndarray, joints: np.ndarray, scale: float) -> np.ndarray:
        """Move `points` (V, 3) from the rig's rest pose to the T-pose, each with its one of `joints` (V,).

        `scale` is the rig's scale in the world.
        """
        heads, turns = self.hierarchy.heads[self.carriers], self.to_t_pose
        t_heads = self.rest_joints - self.shifts + scale * rotate(turns[self.hosts], heads - heads[self.hosts])
        return np.asarray(t_heads[joints] + scale * rotate(turns[joints], points - heads[joints]))

    def weigh_points(self, points: np.ndarray, weights: np.ndarray, scale: float) -> np.ndarray:
        """(V, 22, 3) `points` (V, 3) of the rig's rest pose in each joint's frame, times its `weights` (V, 22)."""
        moved = self.points_to_t_pose(points[:, None], np.arange(JOINT_COUNT), scale)
        return np.asarray((moved - self.rest_joints) * weights[..., None])

    @property
    def to_t_pose(self) -> np.ndarray:
        """(22, 3, 3) the rotation of each joint's part of the body, from the rig's rest pose to the T-pose."""
        return self.to_bone @ transpose(extract_rotation(self.hierarchy.rests[self.carriers]))


def _locate_rest_joints(hierarchy: BoneHierarchy, bones: BoneMap, carriers: np.ndarray) -> np.ndarray:
    """(22, 3) the carriers' heads at rest. A wrist or an ankle that has no bone is at the end of its limb."""
    heads = hierarchy.heads[carriers]
    for joint in (JOINT[f"{side}_{part}"] for side in SIDES for part in ("ankle", "wrist")):
        if bones[joint] is None:
            lower = PARENTS[joint]
            heads[(ANCESTRY[:, joint] > 0) & (carriers == carriers[lower])] = hierarchy.locate_limb_end(
                *carriers[[PARENTS[lower], lower]]
            )
    return heads


def _measure_t_pose(positions: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """(22, 3) the T-pose with the pelvis at the origin, from the median of each joint's offset in its parent's frame.

    The rest pose would not do, because an animation may scale or move bones away from it.
    """
    to_parent = transpose(rotations[:, PARENT_OR_SELF])
    return np.asarray(ANCESTRY @ np.median(rotate(to_parent, positions - positions[:, PARENT_OR_SELF]), axis=0))


def _check_bone_lengths(hierarchy: BoneHierarchy, carriers: np.ndarray, heads: np.ndarray) -> None:
    """`Skeleton` checks this too, but only once the unit is known, and without the rig's own names."""
    lengths = np.linalg.norm(heads - heads[PARENT_OR_SELF], axis=1)
    for joint in _LONG_BONE_ENDS:
        if lengths[joint] <= 1e-3 * lengths.max():
            parent, child = (hierarchy.names[carriers[index]] for index in (PARENTS[joint], joint))
            raise SurefootError(f"The bone from {parent} to {child} has zero length. Move their heads apart.")
