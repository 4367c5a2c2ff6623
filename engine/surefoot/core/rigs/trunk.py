"""The pelvis, spine and neck among however many bones a rig has between its limbs."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from .hierarchy import BoneHierarchy

_SPINE_HEIGHTS = {"spine1": 0.39, "spine2": 0.64}
"""As shares of the way from the hips to the shoulders."""
_SAME_PLACE = 0.02
"""As a share of that way."""


def find_trunk_bones(
    tree: BoneHierarchy, found: Mapping[str, int | None], pelvises: Sequence[int], necks: Sequence[int]
) -> dict[str, int | None]:
    """`found` holds the limbs and the head. `pelvises` and `necks` are the bones that are named so."""
    ends = [found[joint] for joint in ("left_hip", "right_hip", "left_shoulder", "right_shoulder", "head")]
    if len(known := [bone for bone in ends if bone is not None]) < len(ends):
        return {}
    hips, head = known[:2], known[4]
    pelvis, chest = found.get("pelvis", tree.fork(*hips)), found.get("spine3", tree.fork(*known[2:]))
    if pelvis is None or chest is None:
        return {"pelvis": pelvis, "spine3": chest}
    # 3ds Max's Biped hangs the thighs from the spine, and the collars from the neck.
    pelvis = next((bone for bone in (pelvis, *tree.ancestors(pelvis)) if bone in pelvises), pelvis)
    chest = next((bone for bone in (chest, *tree.ancestors(chest)) if bone not in necks), chest)

    spine, neck = tree.between(tree.fork(pelvis, chest), chest), tree.between(chest, head)
    # Along the bones, since the rest pose may not be a pose.
    path = np.vstack([tree.heads[hips].mean(0), tree.heads[[*spine, chest]], tree.heads[known[2:4]].mean(0)])
    steps = np.linalg.norm(np.diff(path, axis=0), axis=1)
    heights = dict(zip(spine, np.cumsum(steps) / max(steps.sum(), 1e-30), strict=False))
    spine = [bone for bone, step in zip(spine, steps[1:], strict=False) if step > _SAME_PLACE * steps.sum()]
    return {"pelvis": pelvis, "spine3": chest, "neck": min(neck, default=None)} | _spread(spine, heights)


def _spread(spine: Sequence[int], heights: Mapping[int, float]) -> dict[str, int]:
    count = min(len(spine), len(_SPINE_HEIGHTS))
    ways = (dict(zip(_SPINE_HEIGHTS, bones, strict=False)) for bones in combinations(spine, count))
    return min(ways, key=lambda way: sum(abs(heights[bone] - _SPINE_HEIGHTS[joint]) for joint, bone in way.items()))
