"""The kinds of flaw, as the report names them, and the parts of a frame that each one spoils."""

import numpy as np

from ...core.flaws import Flaw
from .parts import ARMS, LEFT_ARM, LEFT_LEG, LEGS, PART_NAMES, PATH, PELVIS, RIGHT_ARM, RIGHT_LEG

SWAPPED_LEGS, SWAPPED_ARMS, TURNED_ROUND = "swapped legs", "swapped arms", "turned round"
MISSING, STRANGER = "missing frames", "someone else"
MISSING_PATH, BROKEN_TRACK = "missing path", "broken track"
PATH_JUMP, POSE_JUMP, JOINED_CLIPS = "jump in the path", "jump in the pose", "joined clips"
GUESSED_LEGS = "legs out of the picture"
ABSENT_KINDS, SEAM_KINDS = (MISSING, STRANGER, MISSING_PATH), (PATH_JUMP, JOINED_CLIPS, BROKEN_TRACK)
TRACK_KINDS = ABSENT_KINDS + SEAM_KINDS
WHOLE_POSE = list(range(PATH))
_LOST_PARTS = {  # narrowest first
    "wrong facing": [PELVIS],
    "lost left arm": [LEFT_ARM],
    "lost right arm": [RIGHT_ARM],
    "lost left leg": [LEFT_LEG],
    "lost right leg": [RIGHT_LEG],
    "lost arms": ARMS,
    "lost legs": LEGS,
    "lost pose": WHOLE_POSE,
}
_SPOILED_PARTS = {
    **_LOST_PARTS,
    SWAPPED_LEGS: LEGS,
    SWAPPED_ARMS: ARMS,
    TURNED_ROUND: [PELVIS],
    GUESSED_LEGS: LEGS,
    PATH_JUMP: [PATH],
    MISSING_PATH: [PATH],
    **{kind: [*WHOLE_POSE, PATH] for kind in (MISSING, STRANGER, POSE_JUMP, JOINED_CLIPS, BROKEN_TRACK)},
}


def classify_loss(wrong_parts: np.ndarray) -> str:
    """The narrowest kind of flaw that covers all of `wrong_parts`, (6,) bool."""
    return next(kind for kind, parts in _LOST_PARTS.items() if wrong_parts[parts].sum() == wrong_parts.sum())


def flaws_to_hidden_parts(flaws: list[Flaw], frames: int) -> np.ndarray:
    """(T, parts) bool, the parts to regenerate. In a span that the animator marked, that is the whole pose."""
    hidden = np.zeros((frames, len(PART_NAMES)), bool)
    for flaw in flaws:
        hidden[flaw.first : flaw.last + 1, _SPOILED_PARTS.get(flaw.kind, WHOLE_POSE)] = True
    return hidden
