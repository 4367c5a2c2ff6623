"""Hunch: the trunk takes a hurt posture, breathes in it, and slowly comes out of it."""

import math
from dataclasses import dataclass

import numpy as np

from .gesture import Bend, Cue, Gesture, ease, tip_toward, write_turns

_BREATH = write_turns(spine2=(0.025, 0, 0), spine3=(0.025, 0, 0), neck=(-0.02, 0, 0), collars=(0, 0, -0.035))
_BREATHS_A_SECOND = 1.1


@dataclass(frozen=True)
class Hunch(Gesture):
    turns: np.ndarray  # (22, 3)
    sink: float
    rising: float  # seconds

    def bend(self, cue: Cue) -> Bend:
        age = cue.now - self.start
        share = self.swell(cue, self.rising, 0.45 * self.seconds) * (1 - 0.15 * ease((age - self.rising) / 0.7))
        breath = min(3 * abs(self.turns).max(), 1) * math.sin(2 * math.pi * _BREATHS_A_SECOND * age)
        return Bend(share * (self.turns + breath * _BREATH), share * self.sink)


def double_over(start: float, seconds: float, way: np.ndarray, twist: float, size: float) -> Hunch:
    """The body folds round a blow to the stomach or the flank. `twist` is from -1 to 1."""
    fold = np.array([0.45 + 0.55 * max(-way[2], 0), 0.22 * twist, 0.6 * way[0] + 0.1 * twist])
    turns = write_turns(
        pelvis=0.42 * fold * (1, 0.5, 0.3), spine1=0.36 * fold, spine2=0.22 * fold, spine3=0.12 * fold,
        neck=(-0.05, 0, 0), head=(-0.12, 0.2 * twist, 0), collars=(0, -0.2, 0.08),
    )  # fmt: skip
    return Hunch(start, seconds, 0.85 * min(size, 1.4) * turns, 0.09 * size, 0.24)


def arch_back(start: float, seconds: float, twist: float, size: float) -> Hunch:
    arch = np.array([-1, 0.5 * twist, 0.3 * twist])
    turns = write_turns(spine1=0.14 * arch, spine2=0.12 * arch, spine3=0.08 * arch, head=0.15 * arch)
    return Hunch(start, seconds, size * (turns + write_turns(collars=(0, 0.18, 0.1))), 0.04 * size, 0.15)


def cower(start: float, seconds: float, turn: float, size: float) -> Hunch:
    """The head goes down into the hands, and turns left by `turn`, from -1 to 1."""
    bow = np.array([1, 0.7 * turn, -0.3 * turn])
    turns = write_turns(
        spine1=0.1 * bow, spine2=0.1 * bow, spine3=0.08 * bow, neck=0.18 * bow, head=0.14 * bow, collars=(0, -0.18, 0.1)
    )
    return Hunch(start, seconds, size * turns, 0.03 * size, 0.4)


def reel(start: float, seconds: float, way: np.ndarray, twist: float, fold: float, size: float) -> Hunch:
    """A shoved body twists, and folds against the shove to stay over its feet. `twist` and `fold` are from -1 to 1."""
    turn = np.array([0, twist, 0.3 * twist * fold]) - (0.35 + 0.55 * fold) * tip_toward(way)
    turns = write_turns(
        pelvis=0.2 * turn * (0.3, 1, 0.3), spine1=0.16 * turn, spine2=0.14 * turn, spine3=0.1 * turn,
        neck=-0.16 * turn, head=-0.14 * turn,
    )  # fmt: skip
    return Hunch(start, seconds, size * turns, (0.025 + 0.025 * fold) * size, 0.35)
