"""The kinds of flaw, and the parts of a frame that each spoils."""

import numpy as np

from ...core.flaws import Flaw
from .parts import ARMS, LEFT_ARM, LEFT_LEG, LEGS, PART_NAMES, PATH, PELVIS, RIGHT_ARM, RIGHT_LEG

SWAPPED_LEGS, SWAPPED_ARMS, TURNED_ROUND = "swapped legs", "swapped arms", "turned round"
MISSING = "missing frames"
WHOLE_POSE = list(range(PATH))
_LOST = {
    "wrong facing": [PELVIS],
    "lost left arm": [LEFT_ARM],
    "lost right arm": [RIGHT_ARM],
    "lost left leg": [LEFT_LEG],
    "lost right leg": [RIGHT_LEG],
    "lost arms": ARMS,
    "lost legs": LEGS,
    "lost pose": WHOLE_POSE,
}
_PARTS = {**_LOST, SWAPPED_LEGS: LEGS, SWAPPED_ARMS: ARMS, TURNED_ROUND: [PELVIS], MISSING: [*WHOLE_POSE, PATH]}


def classify_loss(parts: np.ndarray) -> str:
    """The narrowest kind that covers `parts`, (6,) bool."""
    return next(kind for kind, spoiled in _LOST.items() if parts[spoiled].sum() == parts.sum())


def flaws_to_hidden_parts(flaws: list[Flaw], frames: int) -> np.ndarray:
    """(T, parts) bool. A span that the animator marked loses its whole pose."""
    hidden = np.zeros((frames, len(PART_NAMES)), bool)
    for flaw in flaws:
        hidden[flaw.first : flaw.last + 1, _PARTS.get(flaw.kind, WHOLE_POSE)] = True
    return hidden
