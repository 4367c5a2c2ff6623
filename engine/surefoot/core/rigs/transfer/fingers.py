"""Find a hand's fingers, and carry their poses to another hand.

A pose is each phalanx's rotation relative to the hand, in the axes of a left hand in the T-pose, so it suits any rig.
"""

import re
from typing import NamedTuple

import numpy as np

from ...motion.kinematics import local_to_world
from ...motion.rotations import rotvec_to_matrix, transpose
from ...motion.transforms import compute_swing, normalise
from ..hierarchy import BoneHierarchy
from ..rest_pose import FORWARD, LEFT

_WORDS = {"thumb": "thumb", "index": "index|point", "middle": "mid", "ring": "ring", "little": "pinky|little|small"}
FINGERS = tuple(_WORDS)
_PHALANGES = 3
_SMPL_FINGERS = ("index", "middle", "little", "ring", "thumb")
_SMPL_FACE_JOINTS = {30: 0, 33: 3}
"""By the number of joints after the body's: SMPL-H has only fingers, and SMPL-X has a jaw and eyes before them."""
_STAND_INS = {"index": "middle", "middle": "index", "ring": "middle", "little": "ring"}
MIRROR = np.diag([-1.0, 1.0, 1.0])
"""Between a right hand's axes and a left hand's."""


class FingerPose(NamedTuple):
    """`turns` (T, n, 3, 3) of the first n phalanges from rest, and their `directions` (n, 3) at rest, or zeros."""

    turns: np.ndarray
    directions: np.ndarray


class Finger(NamedTuple):
    """The `bones` of up to three phalanges, and their `directions` (n, 3) at rest, or zeros where those are unknown."""

    bones: list[int]
    directions: np.ndarray


def find_fingers(
    hierarchy: BoneHierarchy, palms: list[int], deforms: np.ndarray, to_hand: np.ndarray
) -> dict[str, Finger]:
    """The fingers that hang from `palms`, the first of which is the hand. Names tell them apart, or else their places.

    `deforms` (B,) is false for controls. `to_hand` (3, 3) takes the rig's axes to those of a left hand in the T-pose.
    """
    heads = (hierarchy.heads - hierarchy.heads[palms[0]]) @ to_hand.T
    chains = [chain for palm in palms for chain in _trace_digits(hierarchy, palm, deforms)]
    named = {
        finger: chain
        for finger, words in _WORDS.items()
        for chain in reversed(chains)
        if re.search(words, hierarchy.names[chain[-1]].rpartition(":")[2], re.IGNORECASE)
    }
    chains = sorted((chain for chain in chains if chain[1:]), key=lambda chain: -heads[chain[1]] @ FORWARD)
    if not named and chains[1:]:  # the thumb is in front, and does not reach as far
        has_thumb = len(chains) >= len(FINGERS) or heads[chains[0][1], 0] < 0.8 * heads[chains[1][1], 0]
        named = dict(zip(FINGERS[not has_thumb :], chains, strict=False))

    fingers = {}
    for finger, chain in named.items():
        # A metacarpal begins at the wrist and is long. A thumb's moves like a phalanx, and counts as one.
        if (
            finger != "thumb"
            and chain[1:]
            and np.linalg.norm(heads[chain[0]]) < np.linalg.norm(heads[chain[1]] - heads[chain[0]])
        ):
            chain = chain[1:]
        directions = normalise(np.diff(heads[chain], axis=0, append=heads[chain[-1:]]))[:_PHALANGES]
        fingers[finger] = Finger(chain[:_PHALANGES], directions * (finger != "thumb"))
    return fingers


def _trace_digits(hierarchy: BoneHierarchy, palm: int, deforms: np.ndarray) -> list[list[int]]:
    """The chains that do not fork, from `palm` or from the bones under it that do."""
    chains = []
    for bone in (bone for bone in hierarchy.children[palm] if deforms[bone]):
        chain = [bone]
        while len(children := [child for child in hierarchy.children[chain[-1]] if deforms[child]]) == 1:
            chain += children
        forks = sum(bool(hierarchy.children[child]) for child in children) > 1
        chains += _trace_digits(hierarchy, chain[-1], deforms) if forks else [chain]
    return chains


def read_smpl_fingers(extra_poses: np.ndarray | None) -> list[dict[str, FingerPose]]:
    """The left and the right hand of a `Motion.extra_poses`. They are empty if it has no fingers, or none that bend."""
    face = None if extra_poses is None else _SMPL_FACE_JOINTS.get(extra_poses.shape[1])
    if extra_poses is None or face is None or not extra_poses[:, face:].any():
        return [{}, {}]
    local = rotvec_to_matrix(extra_poses[:, face:]).reshape(len(extra_poses), 2, len(FINGERS), _PHALANGES, 3, 3)
    turns = local_to_world(local, (None, 0, 1))
    return [
        {
            finger: FingerPose(
                mirror @ turns[:, side, row] @ mirror, np.tile(LEFT * (finger != "thumb"), (_PHALANGES, 1))
            )
            for row, finger in enumerate(_SMPL_FINGERS)
        }
        for side, mirror in enumerate((np.eye(3), MIRROR))
    ]


def pose_fingers(poses: dict[str, FingerPose], fingers: dict[str, Finger]) -> dict[int, np.ndarray]:
    """For each bone of `fingers`, its rotation (T, 3, 3) from rest relative to the bone above it, in the hand's axes.

    A finger that the source lacks follows its neighbour. A curl in either rest pose is made up for.
    """
    turned = {}
    for name, finger in fingers.items():
        for _ in FINGERS:
            name = name if name in poses else _STAND_INS.get(name, name)
        if name not in poses:
            continue
        above, match = np.eye(3), np.eye(3)
        for bone, own, theirs, turn in zip(
            *finger, poses[name].directions, poses[name].turns.swapaxes(0, 1), strict=False
        ):
            match = compute_swing(own, theirs) if own.any() and theirs.any() else match
            turned[bone], above = transpose(above) @ turn @ match, turn @ match
    return turned
