"""The interface of gestures, and the curves that time them.

Turns and directions on the body are in a joint's own axes: x to the left, y up and z ahead at rest. So a turn about x
bends forward, one about y turns left, and one about z leans right. Times are an adult's seconds.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ...motion.skeleton import JOINT, JOINT_COUNT
from ..character.particle_body import ParticleBody
from ..state import CharacterState

CHEST = JOINT["spine3"]
TRUNK = [JOINT[name] for name in ("spine1", "spine2", "spine3", "neck", "head")]
OUTWARD = (1.0, -1.0)
"""The sign of x that points away from the trunk, on the left side and on the right."""
ARMS = np.array([[JOINT[f"{side}_{part}"] for part in ("shoulder", "elbow", "wrist")] for side in ("left", "right")])


class Hit(NamedTuple):
    """A push or a projectile, as a character feels it."""

    joint: int
    way: np.ndarray  # (3,) the unit direction in which it pushes, in the chest's axes
    speed: float  # an adult's m/s that its impulse is worth to the whole body
    is_blow: bool  # short and sharp; otherwise it is a shove
    dice: np.ndarray  # from -1 to 1, decided by the seed


class Cue(NamedTuple):
    """What a gesture knows in one step."""

    body: ParticleBody
    state: CharacterState  # as physics or the clip has it
    step: int
    now: float  # seconds on the performance's clock, which stops while the character rests


class BentPose(NamedTuple):
    """The body in the world, once the trunk and the legs have acted."""

    positions: np.ndarray  # (22, 3)
    world: np.ndarray  # (22, 3, 3)


class Bend(NamedTuple):
    """What a gesture adds to the pose. The feet stay where they are."""

    turns: np.ndarray  # (22, 3) rotation vectors
    sink: float = 0.0  # an adult's metres by which the pelvis goes down


@dataclass(frozen=True)
class Gesture:
    """Each subclass is a frozen dataclass whose fields are its own state. Any number can play at once.

    Their bends add up. An arm goes to the gesture of the highest `rank` that asks for it, or else the latest.
    """

    start: float
    seconds: float  # that it lasts; infinity for one that `update` ends

    rank: ClassVar[int] = 1
    reaching_seconds: ClassVar[float] = 0.27  # in which it takes an arm over

    def update(self, cue: Cue) -> "Gesture | None":
        """The gesture as it goes on, or None once it is over."""
        return self if cue.now < self.start + self.seconds else None

    def bend(self, cue: Cue) -> Bend | None:
        return None

    def pose_arm(self, cue: Cue, pose: BentPose, side: int) -> np.ndarray | None:
        """(3, 3, 3) local rotations for the `ARMS` of that side, if it wants them."""
        return None

    def exert(self, cue: Cue) -> np.ndarray | None:
        """(22, 3) impulses, in kg m, that the world gives the particles through its hands or feet."""
        return None

    def swell(self, cue: Cue, rising: float, fading: float) -> float:
        """From 0 up to 1 in its first `rising` seconds, and back in its last `fading`."""
        age = cue.now - self.start
        return ease(age / rising) * ease((self.seconds - age) / fading)

    def snap(self, cue: Cue, peak: float, delay: float = 0.0) -> float:
        """A critically damped spring that is struck after `delay`, and reaches 1 `peak` seconds later."""
        share = max(cue.now - self.start - delay, 0) / peak
        return share * math.exp(1 - share)


def ease(share: float) -> float:
    share = min(max(share, 0), 1)
    return share * share * (3 - 2 * share)


def write_turns(**turns: tuple[float, float, float] | np.ndarray) -> np.ndarray:
    """(22, 3) radians. `collars` are written for the left one, and mirrored."""
    written = np.zeros((JOINT_COUNT, 3))
    if (collar := turns.pop("collars", None)) is not None:
        turns |= {"left_collar": collar, "right_collar": np.multiply(collar, (1, -1, -1))}
    for name, turn in turns.items():
        written[JOINT[name]] = turn
    return written


def tip_toward(way: np.ndarray) -> np.ndarray:
    """(3,) the turn of one radian that tips an upright part toward `way`."""
    return np.array([way[2], 0, -way[0]])
