"""How one rig's bones show the 22 joints."""

from dataclasses import dataclass

import numpy as np

from ..errors import SurefootError
from ..motion.motion import Motion
from ..motion.rotations import rotate, transpose
from ..motion.skeleton import JOINT_COUNT, JOINT_NAMES, PARENTS, Skeleton
from ..motion.transforms import compute_swing, extract_rotation
from .hierarchy import BoneHierarchy, BoneMap
from .inferred_pose import infer_joint_axes
from .rest_pose import find_rest_axes, turn_to_t_pose
from .virtual_joints import assign_carriers, place_joints

_PARENT_OR_SELF = [0, *PARENTS[1:]]
_LONG = [joint for joint, name in enumerate(JOINT_NAMES) if name.endswith(("knee", "ankle", "elbow", "wrist"))]
_AIMED = [joint for joint in range(JOINT_COUNT) if PARENTS.count(joint) == 1]
_AIMED_AT = [PARENTS.index(joint) for joint in _AIMED]
_MOST_FRAMES = 600


def pick_sample_frames(count: int) -> slice:
    """Enough of `count` frames to tell a rig's shape by."""
    return slice(None, None, -(-count // _MOST_FRAMES))


@dataclass(frozen=True, eq=False)
class Binding:
    """All `poses` are (T, B, 4, 4): the tree's bones in the world. Lengths are in the unit of those.

    carriers: (22,) the bone that moves each joint. Where `bones` has None, it is a neighbour's.
    to_bone: (22, 3, 3) such that a carrier's rotation is its joint's, times this.
    hosts, shifts: a joint lies at `shifts` (22, 3), in the T-pose, from the carrier of the joint `hosts` (22,).
    rest_joints: (22, 3) the T-pose, in SMPL's rest space.
    """

    tree: BoneHierarchy
    bones: BoneMap
    carriers: np.ndarray
    to_bone: np.ndarray
    hosts: np.ndarray
    shifts: np.ndarray
    rest_joints: np.ndarray

    @classmethod
    def from_poses(
        cls, tree: BoneHierarchy, bones: BoneMap, poses: np.ndarray, skinned: bool = False, smpl: bool = False
    ) -> "Binding":
        """A `skinned` rig rests on flat soles. One that is known to be `smpl` is taken exactly as it is."""
        poses = poses[pick_sample_frames(len(poses))]
        carriers = np.zeros(JOINT_COUNT, int)
        for joint, bone in enumerate(bones):
            carriers[joint] = carriers[PARENTS[joint]] if bone is None else bone
        _check_lengths(tree, carriers)
        heads, rotations = poses[..., :3, 3][:, carriers], extract_rotation(poses[:, carriers])
        rest_heads, origin = tree.heads[carriers], np.zeros(3)
        if (axes := find_rest_axes(rest_heads)) is None:
            to_bone = infer_joint_axes(heads, rotations)
        else:
            turns = np.eye(3) if smpl else turn_to_t_pose(rest_heads @ axes.T, skinned)
            to_bone = turns @ axes @ extract_rotation(tree.rests[carriers])
            origin = axes @ rest_heads[0] * np.linalg.norm(poses[0, carriers[0], :3, 0])

        in_world = rotations @ transpose(to_bone)
        laid = _laid_out(heads, in_world)
        real = np.array([bone is not None for bone in bones])
        sites = laid if smpl and real.all() else place_joints(laid, real)
        riders, hosts = assign_carriers(laid, real, sites)
        shifts = sites - laid[hosts]
        joints = _laid_out(heads[:, hosts] + rotate(in_world[:, hosts], shifts), in_world[:, riders])
        return cls(tree, bones, carriers[riders], to_bone[riders], hosts, shifts, joints + origin + shifts[0])

    def read_joints(self, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each joint's world position (T, 22, 3) and rotation (T, 22, 3, 3)."""
        rotations = extract_rotation(poses[:, self.carriers]) @ transpose(self.to_bone)
        positions = poses[..., :3, 3][:, self.carriers[self.hosts]] + rotate(rotations[:, self.hosts], self.shifts)
        # Bones between two joints bend too, so a joint points at the next whatever its own bone does.
        straight = rotate(rotations[:, _AIMED], self.rest_joints[_AIMED_AT] - self.rest_joints[_AIMED])
        rotations[:, _AIMED] = (
            compute_swing(straight, positions[:, _AIMED_AT] - positions[:, _AIMED]) @ rotations[:, _AIMED]
        )
        return positions, rotations

    def read_motion(self, poses: np.ndarray, fps: float, metres: float) -> Motion:
        """In the axes of `poses`, one unit of which is `metres` long."""
        positions, in_world = self.read_joints(poses)
        rotations = transpose(in_world[:, _PARENT_OR_SELF]) @ in_world
        rotations[:, 0] = in_world[:, 0]
        return Motion(rotations, positions[:, 0] * metres, fps, Skeleton(self.rest_joints * metres))

    def points_to_t_pose(self, points: np.ndarray, joints: np.ndarray, scale: float) -> np.ndarray:
        """(V, 3) in the T-pose, for `points` (V, 3) of the tree's rest pose that go with `joints` (V,).

        `scale` is the length in the world of the tree's unit.
        """
        heads, turns = self.tree.heads[self.carriers], self.to_t_pose
        laid = self.rest_joints - self.shifts + scale * rotate(turns[self.hosts], heads - heads[self.hosts])
        return np.asarray(laid[joints] + scale * rotate(turns[joints], points - heads[joints]))

    @property
    def to_t_pose(self) -> np.ndarray:
        """(22, 3, 3) turns what each joint carries from the tree's rest pose to the T-pose."""
        return self.to_bone @ transpose(extract_rotation(self.tree.rests[self.carriers]))


def _laid_out(positions: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """(22, 3) the T-pose about the pelvis. It comes from the motion, since bones may be scaled or slid from rest."""
    to_parent = transpose(rotations[:, _PARENT_OR_SELF])
    joints = np.median(rotate(to_parent, positions - positions[:, _PARENT_OR_SELF]), axis=0)
    for joint, parent in enumerate(PARENTS[1:], start=1):
        joints[joint] += joints[parent]
    return np.asarray(joints)


def _check_lengths(tree: BoneHierarchy, carriers: np.ndarray) -> None:
    """Ahead of the skeleton's own check, which needs metres and cannot give the rig's names."""
    heads = tree.heads[carriers]
    lengths = np.linalg.norm(heads - heads[_PARENT_OR_SELF], axis=1)
    for joint in _LONG:
        if lengths[joint] <= 1e-3 * lengths.max():
            parent, child = (tree.names[carriers[index]] for index in (PARENTS[joint], joint))
            raise SurefootError(f"The bone from {parent} to {child} has zero length. Move their heads apart.")
