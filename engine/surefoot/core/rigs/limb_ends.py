"""What hands and feet tell: which way a rig faces, and which bones belong to them though they hang elsewhere."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..motion.skeleton import JOINT, PARENTS
from ..motion.transforms import normalise
from ..scene.body import SIDES
from .hierarchy import BoneHierarchy, BoneMap
from .names import LIMBS, PARTS, BoneLabel
from .settings import SHAPE_SETTINGS, ShapeSettings


def find_loose_end(
    hierarchy: BoneHierarchy,
    labels: list[BoneLabel],
    upper: int,
    lower: int,
    part: str,
    settings: ShapeSettings = SHAPE_SETTINGS,
) -> int | None:
    """The foot or hand of a limb whose chain ends without one. Game rigs hang it from the root, as the IK's target.

    It is the nearest bone to the limb's end that moves skin or, in a rig without skin, that has the `part`'s name.
    """
    end = hierarchy.locate_limb_end(upper, lower)
    onward, offsets = end - hierarchy.heads[lower], hierarchy.heads - hierarchy.heads[lower]
    along = offsets @ onward / (onward @ onward)
    aside = np.linalg.norm(offsets - np.outer(along, onward), axis=1) / np.linalg.norm(onward)
    counts = hierarchy.skin.shares > 0 if hierarchy.skin else np.array([label.part in PARTS[part] for label in labels])
    counts &= (
        (along > settings.loose_reach[0]) & (along < settings.loose_reach[1]) & (aside < settings.loose_aside * along)
    )
    candidates = [
        bone
        for bone in np.flatnonzero(counts).tolist()
        if not counts[hierarchy.ancestors(bone)].any() or hierarchy.parents[bone] == lower
    ]
    return min(candidates, key=lambda bone: (round(aside[bone], 2), bone), default=None)


def find_toe(hierarchy: BoneHierarchy, foot: Sequence[int]) -> int | None:
    """The first of the `foot`'s bones, which begin with the ankle's, that is well along it."""
    reach = np.linalg.norm(hierarchy.heads[list(foot)] - hierarchy.heads[list(foot[:1])], axis=1)
    return next((bone for bone, each in zip(foot, reach, strict=True) if each > reach.max() / 3), None)


def measure_facing(
    hierarchy: BoneHierarchy, found: Mapping[str, int | None], settings: ShapeSettings = SHAPE_SETTINGS
) -> tuple[float, float] | None:
    """How strongly the feet, and then the knees and elbows, say that the sides in `found` are right, from -1 to 1.

    None unless the rig rests upright.
    """
    heads = hierarchy.heads
    at = {joint: heads[bone] for joint, bone in found.items() if bone is not None}
    hips, shoulders, knees = (at[f"left_{part}"] + at[f"right_{part}"] for part in ("hip", "shoulder", "knee"))
    up, left = normalise(shoulders - hips), normalise(at["left_shoulder"] - at["right_shoulder"])
    if (
        min(up @ normalise(hips - knees), left @ normalise(at["left_knee"] - at["right_knee"]))
        < settings.upright_cosine
    ):
        return None
    forward, feet, bends = np.cross(left, up), [], []
    for side in SIDES:
        if (ankle := found[f"{side}_ankle"]) is not None:
            ahead = [heads[toe] for toe in [found.get(f"{side}_foot")] if toe is not None]
            ahead += [hierarchy.skin.centres[ankle]] if hierarchy.skin and not ahead else []
            feet += [normalise(point - heads[ankle]) @ forward for point in ahead if np.isfinite(point).all()]
        for limb, sign in zip(LIMBS, (1, -1), strict=True):
            if f"{side}_{limb[2]}" in at:
                top, middle, end = (at[f"{side}_{part}"] for part in limb)
                bends.append(sign * (normalise(middle - top) - normalise(end - middle)) @ forward)
    return float(np.mean(feet or [0])), float(np.clip(np.mean(bends or [0]), -1, 1))


def adopt_bones(hierarchy: BoneHierarchy, bones: BoneMap) -> dict[int, int]:
    """For each bone that must move as if it had another parent, that parent.

    A loose foot or hand moves with its limb. Where palm bones fan out from the forearm, all move with the chosen one.
    """
    adopted = {}
    for joint in (JOINT[f"{side}_{limb[2]}"] for side in SIDES for limb in LIMBS):
        if (end := bones[joint]) is None or (lower := bones[PARENTS[joint]]) is None:
            continue
        if lower not in hierarchy.ancestors(end):
            adopted[end] = lower
        else:
            adopted |= {palm: end for palm in _list_palms(hierarchy, lower, end) if palm != end}
    return adopted


def find_middle_palm(hierarchy: BoneHierarchy, lower: int, end: int) -> int:
    """`end` or, if it is one of several palm bones that fan out from the forearm, the middle one of those."""
    if len(palms := _list_palms(hierarchy, lower, end)) < 3:
        return end
    fingers = np.array([hierarchy.heads[hierarchy.children[palm][0]] for palm in palms])
    return palms[int(np.linalg.norm(fingers - fingers.mean(0), axis=1).argmin())]


def _list_palms(hierarchy: BoneHierarchy, lower: int, end: int) -> list[int]:
    """The siblings of `end`, itself included, that begin beside it and have children."""
    if (parent := hierarchy.parents[end]) is None or lower not in hierarchy.ancestors(end):
        return []
    distances = np.linalg.norm(hierarchy.heads - hierarchy.heads[end], axis=1)
    beside = (bone for bone in hierarchy.children[parent] if distances[bone] < distances[lower] / 4)
    return [bone for bone in beside if hierarchy.children[bone]]
