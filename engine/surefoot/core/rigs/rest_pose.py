"""From a rest pose with any axes, in an A or a T, to SMPL's. Only heads are used: tails and roll say nothing."""

import numpy as np

from ..errors import SurefootError
from ..motion.mirror import mirror_joints
from ..motion.rotations import rotvec_to_matrix
from ..motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT
from ..motion.transforms import normalise
from ..scene.body import SIDES

LEFT, UP, FORWARD = np.eye(3)
SNAP_DEGREES = 10
"""No real body is quite upright or symmetric, so a direction this near an axis of the rig is that axis."""
_ALIGNED = np.cos(np.radians(40))
_LOPSIDED = 0.1
"""The share of its height by which a joint of a real rest pose may differ from its mirror image."""
_SPLAYED = np.radians(15)
"""Legs spread further than this were turned out whole, with their feet, as in CMU's files."""


def average_sides(joints: np.ndarray, part: str) -> np.ndarray:
    """Between the left and the right `part`, for `joints` (..., 22, 3)."""
    return (joints[..., JOINT[f"left_{part}"], :] + joints[..., JOINT[f"right_{part}"], :]) / 2


def _snapped(vector: np.ndarray) -> np.ndarray:
    axis = np.eye(3)[np.abs(vector).argmax()] * np.sign(vector)
    return axis if axis @ normalise(vector) > np.cos(np.radians(SNAP_DEGREES)) else normalise(vector)


def find_rest_axes(heads: np.ndarray) -> np.ndarray | None:
    """The rotation (3, 3) from the rig's space to SMPL's rest space, or None if `heads` (22, 3) form no pose."""
    trunk, legs, arms = (
        normalise(average_sides(heads, top) - average_sides(heads, bottom))
        for top, bottom in (("shoulder", "hip"), ("hip", "ankle"), ("shoulder", "wrist"))
    )
    if abs(trunk @ legs) < _ALIGNED < arms @ legs:
        raise SurefootError("The rig rests on four legs. Surefoot works on bipeds only.")
    if trunk @ legs < _ALIGNED:
        return None
    height = average_sides(heads, "shoulder") - average_sides(heads, "ankle")
    up = _snapped(height)
    across = sum(
        heads[JOINT[f"left_{part}"]] - average_sides(heads, part) for part in ("hip", "shoulder", "elbow", "wrist")
    )
    ahead = normalise(np.cross(_snapped(across - (across @ up) * up), up))
    axes = np.array([np.cross(up, ahead), up, ahead])
    upright = (heads - average_sides(heads, "hip")) @ axes.T
    if not ahead.any() or np.abs(upright - mirror_joints(upright)).max() > _LOPSIDED * np.linalg.norm(height):
        return None
    if normalise(average_sides(upright, "foot") - average_sides(upright, "ankle")) @ FORWARD < -0.5:
        raise SurefootError("The rig's left and right are exchanged: its toes point backwards. Swap the sides' names.")
    return axes


def turn_to_t_pose(heads: np.ndarray, on_its_soles: bool) -> np.ndarray:
    """(22, 3, 3) how each joint turns to bring upright `heads` (22, 3) into a T. Limbs that are nearly there stay."""
    heads, turns = heads.copy(), np.tile(np.eye(3), (JOINT_COUNT, 1, 1))

    def bring(joint: int, end: int, to: np.ndarray, axis: np.ndarray, slack_degrees: float) -> float:
        limb = heads[end] - heads[joint]
        angle = np.arctan2(np.cross(limb, to) @ axis, limb @ to - (limb @ axis) * (to @ axis))
        if abs(angle) > np.radians(slack_degrees):
            turn, carried = rotvec_to_matrix(angle * axis), ANCESTRY[:, joint] > 0
            heads[carried] = (heads[carried] - heads[joint]) @ turn.T + heads[joint]
            turns[carried] = turn @ turns[carried]
        return float(abs(angle))

    for side, outward in zip(SIDES, (LEFT, -LEFT), strict=True):
        shoulder, elbow, wrist, hip, knee, ankle, toe = (
            JOINT[f"{side}_{part}"] for part in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")
        )
        bring(shoulder, wrist, outward, FORWARD, 15)
        bring(shoulder, elbow, outward, UP, 15)
        bring(elbow, wrist, heads[elbow] - heads[shoulder], UP, 15)
        splay = bring(hip, ankle, -UP, FORWARD, 6)
        bring(hip, knee, -UP, LEFT, 8)
        bring(knee, ankle, heads[knee] - heads[hip], LEFT, 8)
        if on_its_soles or splay < _SPLAYED:
            turns[[ankle, toe]] = np.eye(3)
    return turns
