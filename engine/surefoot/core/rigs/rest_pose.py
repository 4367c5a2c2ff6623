"""Convert an A-pose or T-pose, in any axes, to SMPL's rest pose.

Only the bones' heads are used, because rigs follow no convention for tails and roll.
"""

import numpy as np

from ..errors import SurefootError
from ..motion.mirror import mirror_joints
from ..motion.rotations import rotvec_to_matrix
from ..motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT
from ..motion.transforms import normalise
from ..scene.body import SIDES
from .settings import BindingSettings

LEFT, UP, FORWARD = np.eye(3)
"""The axes of SMPL's rest space."""
_LIMB_JOINTS = [JOINT[f"left_{part}"] for part in ("hip", "knee", "ankle", "shoulder", "elbow")]


def average_sides(joints: np.ndarray, part: str) -> np.ndarray:
    """(..., 3) the midpoint of the left and the right `part`, for `joints` (..., 22, 3)."""
    return (joints[..., JOINT[f"left_{part}"], :] + joints[..., JOINT[f"right_{part}"], :]) / 2


def find_rest_axes(heads: np.ndarray, settings: BindingSettings) -> np.ndarray | None:
    """Return the rotation (3, 3) from the rig's space to SMPL's rest space.

    It is None unless `heads` (22, 3) form a symmetric, standing pose. Some BVH files lay every bone along one axis.
    """
    trunk, legs, arms = (
        normalise(average_sides(heads, top) - average_sides(heads, bottom))
        for top, bottom in (("shoulder", "hip"), ("hip", "ankle"), ("shoulder", "wrist"))
    )
    aligned = np.cos(np.radians(settings.aligned_degrees))
    on_all_fours = abs(trunk @ legs) < aligned < arms @ legs
    if trunk @ legs < aligned and not on_all_fours:
        return None
    height = average_sides(heads, "shoulder") - average_sides(heads, "ankle")
    up = _snap_to_axis(height, settings.snap_degrees)
    left = sum(
        heads[JOINT[f"left_{part}"]] - average_sides(heads, part) for part in ("hip", "shoulder", "elbow", "wrist")
    )
    forward = normalise(np.cross(_snap_to_axis(left - (left @ up) * up, settings.snap_degrees), up))
    axes = np.array([np.cross(up, forward), up, forward])
    upright = (heads - average_sides(heads, "hip")) @ axes.T
    asymmetry = np.abs(upright - mirror_joints(upright))[_LIMB_JOINTS if on_all_fours else slice(None)].max()
    if not forward.any() or asymmetry > settings.max_asymmetry * np.linalg.norm(height):
        return None
    if on_all_fours:
        raise SurefootError("The rig rests on four legs. Surefoot works on bipeds only.")
    if normalise(average_sides(upright, "foot") - average_sides(upright, "ankle")) @ FORWARD < -0.5:
        raise SurefootError("The rig's left and right are exchanged: its toes point backwards. Swap the sides' names.")
    return axes


def turn_to_t_pose(heads: np.ndarray, soles_are_flat: bool, settings: BindingSettings) -> np.ndarray:
    """(22, 3, 3) the rotation of each joint that brings the upright `heads` (22, 3) into a T-pose."""
    heads, turns = heads.copy(), np.tile(np.eye(3), (JOINT_COUNT, 1, 1))

    def aim(joint: int, end: int, direction: np.ndarray, axis: np.ndarray, slack_degrees: float) -> float:
        """Rotate `joint` and its descendants about `axis` until `end` lies along `direction`. Return the angle."""
        limb = heads[end] - heads[joint]
        angle = np.arctan2(np.cross(limb, direction) @ axis, limb @ direction - (limb @ axis) * (direction @ axis))
        if abs(angle) > np.radians(slack_degrees):
            turn, subtree = rotvec_to_matrix(angle * axis), ANCESTRY[:, joint] > 0
            heads[subtree] = (heads[subtree] - heads[joint]) @ turn.T + heads[joint]
            turns[subtree] = turn @ turns[subtree]
        return float(abs(angle))

    for side, outward in zip(SIDES, (LEFT, -LEFT), strict=True):
        shoulder, elbow, wrist, hip, knee, ankle, toe = (
            JOINT[f"{side}_{part}"] for part in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")
        )
        aim(shoulder, wrist, outward, FORWARD, settings.arm_slack_degrees)
        aim(shoulder, elbow, outward, UP, settings.arm_slack_degrees)
        aim(elbow, wrist, heads[elbow] - heads[shoulder], UP, settings.arm_slack_degrees)
        spread = aim(hip, ankle, -UP, FORWARD, settings.leg_spread_slack_degrees)
        aim(hip, knee, -UP, LEFT, settings.leg_bend_slack_degrees)
        aim(knee, ankle, heads[knee] - heads[hip], LEFT, settings.leg_bend_slack_degrees)
        if soles_are_flat or spread < np.radians(settings.splayed_degrees):
            turns[[ankle, toe]] = np.eye(3)
    return turns


def _snap_to_axis(vector: np.ndarray, within_degrees: float) -> np.ndarray:
    """Return the nearest signed axis if it is within the angle, and otherwise the vector's own direction."""
    axis = np.eye(3)[np.abs(vector).argmax()] * np.sign(vector)
    return axis if axis @ normalise(vector) > np.cos(np.radians(within_degrees)) else normalise(vector)
