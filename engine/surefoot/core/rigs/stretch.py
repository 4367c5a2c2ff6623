"""Undo the squash and stretch that a rig's IK applies to its limbs."""

import numpy as np

from ..motion.skeleton import JOINT
from ..motion.transforms import compute_swing, extract_rotation, make_transforms, normalise
from ..scene.body import SIDES
from .hierarchy import BoneHierarchy, BoneMap
from .names import LIMBS


def remove_stretch(hierarchy: BoneHierarchy, bones: BoneMap, poses: np.ndarray) -> np.ndarray:
    """Return `poses` (T, B, 4, 4) with every limb at its rest length.

    Two-bone IK bends the knees and elbows, so that the feet and hands stay in place wherever they can be reached.
    """
    poses, scale = poses.copy(), np.linalg.norm(poses[0, bones[0], :3, 0])
    for limb in ([bones[JOINT[f"{side}_{part}"]] or 0 for part in parts] for side in SIDES for parts in LIMBS):
        upper, lower = scale * np.linalg.norm(np.diff(hierarchy.heads[limb], axis=0), axis=1)
        top, hinge, end = (poses[:, bone, :3, 3].copy() for bone in limb)
        along = normalise(end - top)
        outward = normalise(hinge - top - along * ((hinge - top) * along).sum(1, keepdims=True))
        reach = np.linalg.norm(end - top, axis=1, keepdims=True).clip(abs(upper - lower) + 1e-9, upper + lower)
        hinge_along = (reach**2 + upper**2 - lower**2) / (2 * reach)  # by the law of cosines
        new_hinge = top + hinge_along * along + np.sqrt((upper**2 - hinge_along**2).clip(0)) * outward
        new_end = top + reach * along
        for bone, head, before, after in (
            (limb[0], top, hinge - top, new_hinge - top),
            (limb[1], new_hinge, end - hinge, new_end - new_hinge),
        ):
            rotations = scale * compute_swing(before, after) @ extract_rotation(poses[:, bone])
            poses[:, bone] = make_transforms(rotations, head)
        for bone in range(len(hierarchy.names)):
            if limb[2] in (bone, *hierarchy.ancestors(bone)):
                poses[:, bone, :3, 3] += new_end - end
    return poses
