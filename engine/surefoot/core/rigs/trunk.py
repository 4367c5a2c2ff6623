"""Choose the pelvis, spine and neck among the bones between a rig's limbs, however many there are."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from .hierarchy import BoneHierarchy

_SPINE_HEIGHTS = {"spine1": 0.39, "spine2": 0.64}
"""Where SMPL has these joints, as shares of the trunk's length from the hips to the shoulders."""
_SHORTEST_BONE = 0.02
"""As a share of that length. A shorter spine bone coincides with the next, and is skipped."""


def find_trunk_bones(
    hierarchy: BoneHierarchy, found: Mapping[str, int | None], pelvises: Sequence[int], necks: Sequence[int]
) -> dict[str, int | None]:
    """`found` holds the bones of the limbs and the head. `pelvises` and `necks` are the bones with such names."""
    ends = [found[joint] for joint in ("left_hip", "right_hip", "left_shoulder", "right_shoulder", "head")]
    if len(known := [bone for bone in ends if bone is not None]) < len(ends):
        return {}
    hips, shoulders, head = known[:2], known[2:4], known[4]
    pelvis = found.get("pelvis", hierarchy.find_common_ancestor(*hips))
    chest = found.get("spine3", hierarchy.find_common_ancestor(*shoulders, head))
    if pelvis is None or chest is None:
        return {"pelvis": pelvis, "spine3": chest}
    # 3ds Max's Biped parents the thighs to the spine, and the collars to the neck.
    heads, named = hierarchy.heads, pelvises or necks
    up = heads[shoulders].mean(0) - heads[hips].mean(0)
    rises = (heads - heads[hips].mean(0)) @ up / max(up @ up, 1e-30)
    if not named and (below := hierarchy.parents[pelvis]) is not None and abs(rises[below]) < rises[pelvis] / 2:
        pelvises = [below]
    if not named and rises[chest] > 1 and hierarchy.parents[head] == chest and hierarchy.parents[chest] != pelvis:
        necks = [chest]
    pelvis = next((bone for bone in (pelvis, *hierarchy.ancestors(pelvis)) if bone in pelvises), pelvis)
    chest = next((bone for bone in (chest, *hierarchy.ancestors(chest)) if bone not in necks), chest)
    spine = hierarchy.between(hierarchy.find_common_ancestor(pelvis, chest), chest)
    neck = hierarchy.between(chest, head)
    # Heights are measured along the bones, because the rest pose may not be upright.
    path = np.vstack([heads[hips].mean(0), heads[[*spine, chest]], heads[shoulders].mean(0)])
    lengths = np.linalg.norm(np.diff(path, axis=0), axis=1)
    heights = dict(zip(spine, np.cumsum(lengths) / max(lengths.sum(), 1e-30), strict=False))
    spine = [bone for bone, length in zip(spine, lengths[1:], strict=False) if length > _SHORTEST_BONE * lengths.sum()]
    return {"pelvis": pelvis, "spine3": chest, "neck": min(neck, default=None)} | _match_spine(spine, heights)


def _match_spine(spine: Sequence[int], heights: Mapping[int, float]) -> dict[str, int]:
    """Choose, in order, the bones whose heights are nearest to those of spine1 and spine2."""
    count = min(len(spine), len(_SPINE_HEIGHTS))
    matches = (dict(zip(_SPINE_HEIGHTS, bones, strict=False)) for bones in combinations(spine, count))
    return min(
        matches, key=lambda match: sum(abs(heights[bone] - _SPINE_HEIGHTS[name]) for name, bone in match.items())
    )
