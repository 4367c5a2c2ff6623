"""Limbs that a rig's IK has squashed or stretched, put back to their own lengths."""

import numpy as np

from ..motion.skeleton import JOINT
from ..motion.transforms import compute_swing, extract_rotation, make_transforms, normalise
from ..scene.body import SIDES
from .hierarchy import BoneHierarchy, BoneMap
from .names import LIMBS


def remove_stretch(tree: BoneHierarchy, bones: BoneMap, poses: np.ndarray) -> np.ndarray:
    """For `poses` (T, B, 4, 4). Knees and elbows give, so that feet and hands stay wherever they can be reached."""
    poses, scale = poses.copy(), np.linalg.norm(poses[0, bones[0], :3, 0])
    for limb in ([bones[JOINT[f"{side}_{part}"]] or 0 for part in parts] for side in SIDES for parts in LIMBS):
        upper, lower = scale * np.linalg.norm(np.diff(tree.heads[limb], axis=0), axis=1)
        top, hinge, end = (poses[:, bone, :3, 3].copy() for bone in limb)
        along = normalise(end - top)
        reach = np.linalg.norm(end - top, axis=1, keepdims=True).clip(abs(upper - lower) + 1e-9, upper + lower)
        way = (reach**2 + upper**2 - lower**2) / (2 * reach)
        out = normalise(hinge - top - along * ((hinge - top) * along).sum(1, keepdims=True))
        new_hinge, new_end = top + way * along + np.sqrt((upper**2 - way**2).clip(0)) * out, top + reach * along

        for bone, head, before, after in (
            (limb[0], top, hinge - top, new_hinge - top),
            (limb[1], new_hinge, end - hinge, new_end - new_hinge),
        ):
            poses[:, bone] = make_transforms(
                scale * compute_swing(before, after) @ extract_rotation(poses[:, bone]), head
            )
        for bone in range(len(tree.names)):
            if limb[2] in (bone, *tree.ancestors(bone)):
                poses[:, bone, :3, 3] += new_end - end
    return poses
