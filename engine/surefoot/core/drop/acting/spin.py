"""Spin: a blow to a shoulder turns the trunk and then the hips, and the head comes back first."""

from dataclasses import dataclass

from .gesture import Bend, Cue, Gesture, write_turns

_TRUNK = write_turns(spine1=(0, 0.17, 0), spine2=(0.03, 0.22, -0.04), spine3=(0.03, 0.22, -0.06))
_HEAD = write_turns(neck=(0, -0.2, 0), head=(0, -0.2, 0))
_HIPS = write_turns(pelvis=(0, 0.42, 0))


@dataclass(frozen=True)
class Spin(Gesture):
    size: float  # positive to the left

    def bend(self, cue: Cue) -> Bend:
        turns = self.snap(cue, 0.17) * _TRUNK + self.snap(cue, 0.3, 0.03) * _HIPS + self.snap(cue, 0.07) * _HEAD
        turns = turns * (abs(self.size), self.size, self.size) * self.swell(cue, 1e-3, 0.6)
        return Bend(turns, 0.04 * abs(self.size) * self.snap(cue, 0.3) * self.swell(cue, 1e-3, 0.6))
