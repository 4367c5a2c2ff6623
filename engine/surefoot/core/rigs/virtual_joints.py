"""Place the joints that a rig lacks, or whose bones' heads coincide, at an average adult's proportions."""

import numpy as np

from ..motion.skeleton import JOINT, PARENTS, Skeleton
from ..scene.body import SIDES
from .rest_pose import LEFT, UP, average_sides
from .settings import BindingSettings

_SPINE = [JOINT[name] for name in ("pelvis", "spine1", "spine2", "spine3")]


def place_joints(heads: np.ndarray, has_bone: np.ndarray, settings: BindingSettings) -> np.ndarray:
    """(22, 3) the joints for the T-posed `heads` (22, 3).

    A joint that `has_bone` (22,) stays at its bone's head where there is room, because the rig pivots there.
    """
    mean, joints = Skeleton.mean().joints, heads.copy()
    hips, shoulders = average_sides(heads, "hip"), average_sides(heads, "shoulder")
    min_gap = settings.min_joint_gap * np.linalg.norm(shoulders - hips)
    joints[_SPINE] = _place_spine(heads, has_bone, settings)

    neck, head, chest = JOINT["neck"], heads[JOINT["head"]], joints[_SPINE[-1]]
    if not has_bone[neck] or min(np.linalg.norm(heads[neck] - end) for end in (chest, head)) < min_gap:
        base = shoulders if chest[1] < shoulders[1] < head[1] - min_gap else (chest + head) / 2
        joints[neck] = base + settings.neck_share * (head - base)
    for side in SIDES:
        collar, shoulder, ankle, toe = (JOINT[f"{side}_{part}"] for part in ("collar", "shoulder", "ankle", "foot"))
        if not has_bone[collar] or abs((heads[collar] - shoulders) @ LEFT) < min_gap:
            start = heads[collar] if has_bone[collar] else (chest + shoulders) / 2
            joints[collar] = start + settings.collar_share * (heads[shoulder] - start)
        if not has_bone[toe] or np.linalg.norm(heads[toe] - heads[ankle]) < min_gap:
            leg_scale = np.linalg.norm(hips - heads[ankle]) / np.linalg.norm(average_sides(mean, "hip") - mean[ankle])
            joints[toe] = heads[ankle] + leg_scale * (average_sides(mean, "foot") - average_sides(mean, "ankle"))
    return joints


def assign_carriers(heads: np.ndarray, has_bone: np.ndarray, joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each joint, return the joint whose bone rotates it (22,), and the joint whose bone positions it (22,)."""
    rotated_by = np.arange(len(heads))
    for joint in np.flatnonzero(~has_bone):
        below = [
            link for link in _SPINE[1:] if joint in _SPINE and has_bone[link] and heads[link, 1] < joints[joint, 1]
        ]
        rotated_by[joint] = max(below, default=rotated_by[PARENTS[joint]])
    # A joint away from its bone's head would orbit that head. A parent with one child follows it by aiming, but the
    # pelvis and the chest have several, so their displaced children are fixed to them.
    displaced = has_bone & (joints != heads).any(1) & np.isin(PARENTS, [0, JOINT["spine3"]])
    return rotated_by, np.where(displaced, rotated_by[list(PARENTS)], rotated_by)


def _place_spine(heads: np.ndarray, has_bone: np.ndarray, settings: BindingSettings) -> np.ndarray:
    """(4, 3) the pelvis and the three spine joints."""
    mean, spine = Skeleton.mean().joints, heads[_SPINE]
    hips, shoulders = average_sides(heads, "hip"), average_sides(heads, "shoulder")
    mean_hips, mean_shoulders = average_sides(mean, "hip"), average_sides(mean, "shoulder")
    trunk_length = np.linalg.norm(shoulders - hips)
    min_gap = settings.min_joint_gap * trunk_length
    shares = (mean[_SPINE, 1] - mean_hips[1]) / (mean_shoulders - mean_hips)[1]
    usual = hips + np.outer(shares, shoulders - hips)

    # Keep a bone's head if there is room under it for the joints below, and space the other joints between those kept.
    kept_heights: dict[int, float] = {}
    for link, joint in enumerate(_SPINE[1:], start=1):
        last = max(kept_heights, default=-1)
        if has_bone[joint] and heads[joint, 1] - kept_heights.get(last, hips[1]) > min_gap * (link - last):
            kept_heights[link] = heads[joint, 1]
    heights = np.interp(shares, [0, *shares[list(kept_heights)], 1], [hips[1], *kept_heights.values(), shoulders[1]])
    for link in range(len(_SPINE)):
        if link not in kept_heights:
            spine[link] = usual[link] + (heights[link] - usual[link, 1]) * UP
    is_near_usual = np.linalg.norm(heads[0] - usual[0]) < settings.max_pelvis_offset * trunk_length
    if is_near_usual and heads[0, 1] < spine[1, 1] - min_gap:
        spine[0] = heads[0]
    return spine
