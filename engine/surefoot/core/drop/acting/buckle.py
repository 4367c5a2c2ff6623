"""Buckle: a knee gives way under a blow. Then the body dips over that leg whenever it bears the weight."""

from dataclasses import dataclass, replace

from ..character.particles import is_planted
from .gesture import OUTWARD, Bend, Cue, Gesture, write_turns

_GIVING = write_turns(
    pelvis=(0.28, -0.15, -0.16), spine1=(0.18, 0.1, -0.02), spine2=(0.1, 0.1, 0), neck=(0.05, 0.1, 0.08)
)
"""For the left leg."""
_LIMPING = write_turns(pelvis=(0.12, 0, 0.06), spine1=(0.06, 0, -0.16), spine2=(0.03, 0, -0.08), neck=(0, 0, 0.12))
_STYLE = write_turns(
    pelvis=(0.08, 0.25, -0.06),
    spine1=(0.12, 0.12, -0.1),
    spine2=(0.08, 0.12, -0.08),
    neck=(0.25, 0.1, 0),
    head=(0.2, 0, 0),
)
_BUCKLE_SECONDS = 1.5


@dataclass(frozen=True)
class Buckle(Gesture):
    side: int
    size: float
    style: float  # from -1, twisting away from the leg, to 1, folding over it
    load: float = 0.0  # how much of the weight the leg has lately borne alone

    def update(self, cue: Cue) -> "Buckle | None":
        is_alone = not is_planted(cue.state.down)[1 - self.side]
        return replace(self, load=self.load + 0.3 * (is_alone - self.load)) if super().update(cue) else None

    def bend(self, cue: Cue) -> Bend:
        giving = min(self.size, 1.1) * replace(self, seconds=_BUCKLE_SECONDS).swell(cue, 0.22, 1.0)
        limping = min(self.size, 1.2) * (0.25 + self.load) * self.swell(cue, 1.0, 1.5)
        turns = giving * (_GIVING + self.style * _STYLE) + limping * _LIMPING
        mirror = (1, OUTWARD[self.side], OUTWARD[self.side])
        return Bend(turns * mirror, (0.15 + 0.03 * self.style) * giving + 0.045 * limping)
