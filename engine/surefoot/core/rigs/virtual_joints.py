"""Where the joints lie that a rig lacks, or has on top of one another."""

import numpy as np

from ..motion.skeleton import JOINT, PARENTS, Skeleton
from ..scene.body import SIDES
from .rest_pose import LEFT, UP, average_sides

_APART, _PELVIS_PLAY = 0.03, 0.13
"""As shares of the trunk's height: the least gap between two joints, and how far a pelvis may be from its place."""
_COLLAR_WAY, _NECK_WAY = 0.3, 0.15
"""From between the shoulders, to a shoulder and to the head."""
_SPINE = [JOINT[name] for name in ("pelvis", "spine1", "spine2", "spine3")]


def place_joints(heads: np.ndarray, real: np.ndarray) -> np.ndarray:
    """(22, 3) for T-posed `heads` (22, 3). Those that are `real` (22,) stay if they can: the rig pivots there."""
    mean, sites = Skeleton.mean().joints, heads.copy()
    hips, shoulders = average_sides(heads, "hip"), average_sides(heads, "shoulder")
    mean_hips, mean_shoulders = average_sides(mean, "hip"), average_sides(mean, "shoulder")
    trunk = np.linalg.norm(shoulders - hips)
    near = _APART * trunk

    shares = (mean[_SPINE, 1] - mean_hips[1]) / (mean_shoulders - mean_hips)[1]
    usual = hips + np.outer(shares, shoulders - hips)
    # A bone's head serves if there is room under it for the joints below; the others are spaced between those.
    kept: dict[int, float] = {}
    for link, joint in enumerate(_SPINE[1:], start=1):
        last = max(kept, default=-1)
        if real[joint] and heads[joint, 1] - kept.get(last, hips[1]) > near * (link - last):
            kept[link] = heads[joint, 1]
    spaced = np.interp(shares, [0, *shares[list(kept)], 1], [hips[1], *kept.values(), shoulders[1]])
    for link, joint in enumerate(_SPINE):
        if link not in kept:
            sites[joint] = usual[link] + (spaced[link] - usual[link, 1]) * UP
    if np.linalg.norm(heads[0] - usual[0]) < _PELVIS_PLAY * trunk and heads[0, 1] < sites[_SPINE[1], 1] - near:
        sites[0] = heads[0]

    neck, head, chest = JOINT["neck"], heads[JOINT["head"]], sites[_SPINE[-1]]
    if not real[neck] or min(np.linalg.norm(heads[neck] - end) for end in (chest, head)) < near:
        base = shoulders if chest[1] < shoulders[1] < head[1] - near else (chest + head) / 2
        sites[neck] = base + _NECK_WAY * (head - base)
    for side in SIDES:
        collar, shoulder, ankle, toe = (JOINT[f"{side}_{part}"] for part in ("collar", "shoulder", "ankle", "foot"))
        if not real[collar] or abs((heads[collar] - shoulders) @ LEFT) < near:
            start = heads[collar] if real[collar] else (chest + shoulders) / 2
            sites[collar] = start + _COLLAR_WAY * (heads[shoulder] - start)
        if not real[toe] or np.linalg.norm(heads[toe] - heads[ankle]) < near:
            leg = np.linalg.norm(hips - heads[ankle]) / np.linalg.norm(mean_hips - mean[ankle])
            sites[toe] = heads[ankle] + leg * (average_sides(mean, "foot") - average_sides(mean, "ankle"))
    return sites


def assign_carriers(heads: np.ndarray, real: np.ndarray, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each joint, the real joint (22,) whose bone turns it, and the one whose bone holds its site."""
    riders = np.arange(len(heads))
    for joint in np.flatnonzero(~real):
        over = [link for link in _SPINE[1:] if joint in _SPINE and real[link] and heads[link, 1] < sites[joint, 1]]
        riders[joint] = max(over, default=riders[PARENTS[joint]])
    # A site that moved with its own bone would wander about its parent, which has other children to point at.
    displaced = real & (sites != heads).any(1) & np.isin(PARENTS, [0, JOINT["spine3"]])
    return riders, np.where(displaced, riders[list(PARENTS)], riders)
