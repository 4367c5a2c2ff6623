"""Undo the squash and stretch that IK or an animator gives a rig, because a physical body keeps its lengths."""

from collections.abc import Iterable

import numpy as np

from ..motion.rotations import rotate
from ..motion.skeleton import JOINT
from ..motion.transforms import compute_swing, extract_rotation, make_transforms, normalise
from ..scene.body import SIDES
from .hierarchy import BoneHierarchy, BoneMap
from .incremental import Incremental
from .names import LIMBS

SCALE_TOLERANCE = 0.01
"""Scales that differ by less than this share are the same."""


def measure_stretch(poses: np.ndarray) -> tuple[float, float]:
    """For one bone's `poses` (T, 4, 4): its usual scale, and about the greatest share by which an axis differs."""
    linear = poses[:, :3, :3]
    squares = linear.swapaxes(1, 2) @ linear
    usual = float(np.median(squares.diagonal(axis1=1, axis2=2)))
    return usual**0.5, float(np.abs(squares - usual * np.eye(3)).max()) / max(2 * usual, 1e-300)


def find_steady_scales(hierarchy: BoneHierarchy, poses: Iterable[np.ndarray]) -> Incremental[np.ndarray | None]:
    """(B,) each bone's scale once stretched bones have their parents'. None if no bone is stretched.

    `poses` has each bone's (T, 4, 4).
    """
    measured = []
    for bone_poses in poses:
        yield
        measured.append(measure_stretch(bone_poses))
    scales, stretches = np.array(measured).T
    for bone in (stretched := np.flatnonzero(stretches >= SCALE_TOLERANCE)):
        if (parent := hierarchy.parents[bone]) is not None:
            scales[bone] = scales[parent]
    return scales if len(stretched) else None


def remove_stretch(
    hierarchy: BoneHierarchy, bones: BoneMap, poses: np.ndarray, scales: np.ndarray | None = None
) -> np.ndarray:
    """Return `poses` (T, B, 4, 4) with every limb at its rest length and, given `scales` (B,), every bone at those.

    Two-bone IK bends the knees and elbows, so that the feet and hands stay in place wherever they can be reached.
    """
    goals, poses = poses[..., :3, 3], poses.copy() if scales is None else _rescale(hierarchy, poses, scales)
    sizes = np.full(poses.shape[1], np.linalg.norm(poses[0, bones[0], :3, 0])) if scales is None else scales
    for parts in ([bones[JOINT[f"{side}_{part}"]] for part in parts] for side in SIDES for parts in LIMBS):
        if len(limb := [bone for bone in parts if bone is not None]) < len(parts):
            continue
        upper, lower = sizes[limb[:2]] * np.linalg.norm(np.diff(hierarchy.heads[limb], axis=0), axis=1)
        top, hinge, end = (poses[:, bone, :3, 3].copy() for bone in limb)
        along, axis = normalise(goals[:, limb[2]] - top), normalise(end - top)
        outward = rotate(
            compute_swing(axis, along), normalise(hinge - top - axis * ((hinge - top) * axis).sum(1, keepdims=True))
        )
        reach = np.linalg.norm(goals[:, limb[2]] - top, axis=1, keepdims=True).clip(
            abs(upper - lower) + 1e-9, upper + lower
        )
        reach = np.where(outward.any(1, keepdims=True), reach, upper + lower)  # dead straight, it has no way to bend
        hinge_along = (reach**2 + upper**2 - lower**2) / (2 * reach)  # by the law of cosines
        new_hinge = top + hinge_along * along + np.sqrt((upper**2 - hinge_along**2).clip(0)) * outward
        new_end = top + reach * along
        for bone, below, old_head, head, before, after in (
            (limb[0], limb[1], top, top, hinge - top, new_hinge - top),
            (limb[1], limb[2], hinge, new_hinge, end - hinge, new_end - new_hinge),
        ):
            swing, moved = compute_swing(before, after), [bone, *hierarchy.between(bone, below)]
            poses[:, moved] = make_transforms(swing, head - rotate(swing, old_head))[:, None] @ poses[:, moved]
            poses[:, bone, :3, :3] = sizes[bone] * extract_rotation(poses[:, bone])
        poses[..., :3, 3][:, hierarchy.list_subtree(limb[2])] += (new_end - end)[:, None]
    return poses


def _rescale(hierarchy: BoneHierarchy, poses: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Each bone keeps its direction, its twist and its place in its parent's own axes."""
    along = normalise(poses[..., :3, 1])
    forward = normalise(np.cross(poses[..., :3, 0], along))
    rotations = np.stack([np.cross(along, forward), along, forward], axis=-1)
    steady = make_transforms(rotations * scales[:, None, None], poses[..., :3, 3])
    for bone, parent in enumerate(hierarchy.parents):
        if parent is not None:
            steady[:, bone, :, 3] = rotate(steady[:, parent] @ np.linalg.inv(poses[:, parent]), poses[:, bone, :, 3])
    return steady
