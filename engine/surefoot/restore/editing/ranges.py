"""What a restore's choices come to: the frames to solve, and the props that count."""

from typing import NamedTuple

import numpy as np

from ...core.flaws import Flaw
from ...core.motion.motion import Motion
from ...core.options import Options
from ...core.report import Restoration
from ..contacts.parts import SEAT
from ..contacts.spans import contacts_to_states
from .loops import Cycle

EDIT_REACH_SECONDS = 0.7
"""How far before and after an edited contact the motion is redone."""


class Scope(NamedTuple):
    """The `kept` frames are solved. The others are those of `base`: the input's, or the `earlier` result's."""

    kept: slice
    base: Motion | None = None
    earlier: Restoration | None = None

    @classmethod
    def of(cls, motion: Motion, options: Options, cycle: Cycle) -> "Scope":
        first, last = options.frames or (0, len(motion) - 1)
        anew = cls(slice(first, last + 1), motion if options.frames else None)
        earlier = options.earlier
        if not (earlier and earlier.report.physics and options.physics) or options.contacts is None:
            return anew
        changed = contacts_to_states(options.contacts, len(motion)) != contacts_to_states(
            earlier.report.contact_spans, len(motion)
        )
        frames = first + np.flatnonzero(changed[anew.kept].any(1))
        if not len(frames):
            return cls(slice(0, 0), earlier.motion, earlier)
        if cycle.in_place or cycle.lap or changed[:, SEAT].any():  # these bear on the whole clip
            return anew
        reach = round(EDIT_REACH_SECONDS * motion.fps)
        return cls(
            slice(max(int(frames[0]) - reach, first), min(int(frames[-1]) + reach, last) + 1), earlier.motion, earlier
        )

    def touches(self, flaw: Flaw) -> bool:
        return flaw.first < self.kept.stop and self.kept.start <= flaw.last

    @property
    def unchanged(self) -> Restoration | None:
        """The earlier result, if nothing is left to do."""
        return None if self.kept.stop else self.earlier
