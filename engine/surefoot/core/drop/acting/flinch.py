"""Flinch: the part that is hit snaps away, what it carries whips after it, and the shoulders come up."""

from dataclasses import dataclass

import numpy as np

from .gesture import Bend, Cue, Gesture, tip_toward, write_turns

_SHRUG = write_turns(collars=(0, -0.1, 0.17))


@dataclass(frozen=True)
class Flinch(Gesture):
    first: np.ndarray  # (22, 3) turns that come at once
    second: np.ndarray  # (22, 3) turns that follow them

    def bend(self, cue: Cue) -> Bend:
        turns = self.snap(cue, 0.085) * self.first + self.snap(cue, 0.16, 0.07) * self.second
        return Bend(self.swell(cue, 1e-3, 0.3) * turns)


def snap_head(start: float, way: np.ndarray, turn: float, size: float) -> Flinch:
    """`turn`, from -1 to 1, is how far to the left the blow also twists the head."""
    tip, yaw = tip_toward(way), np.array([0, turn, -0.3 * turn])
    head = write_turns(neck=0.36 * tip + 0.25 * yaw, head=0.4 * tip + 0.4 * yaw)
    trunk = write_turns(spine2=0.08 * tip + 0.12 * yaw, spine3=0.1 * tip + 0.18 * yaw)
    return Flinch(start, 1.0, min(size, 1.2) * head, size * (trunk + _SHRUG))


def cave_in(start: float, way: np.ndarray, size: float) -> Flinch:
    """The chest gives way, and leaves the head and the shoulders behind for a moment."""
    tip = tip_toward(way)
    chest = write_turns(
        spine1=0.14 * tip, spine2=-0.08 * tip, spine3=-0.16 * tip, neck=-0.26 * tip, head=-0.18 * tip,
        collars=(0, 0.25 * way[2], 0),
    )  # fmt: skip
    return Flinch(start, 1.0, size * chest, size * (write_turns(neck=0.12 * tip, head=0.1 * tip) + _SHRUG))


def wince(start: float, size: float) -> Flinch:
    return Flinch(start, 1.0, size * _SHRUG, size * write_turns(spine3=(0.1, 0, 0), neck=(0.15, 0, 0)))
