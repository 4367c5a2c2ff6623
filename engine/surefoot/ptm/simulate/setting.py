"""A motion to track, and what it stands on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.contacts import Support
from ...core.motion.motion import Motion


@dataclass(frozen=True)
class Setting:
    """For an adult-sized `target`, over a floor at z = 0.

    skipped: (T,) frames that no body could perform, which are not even tried.
    levels: (T, 42) the height of the ground under each of the body's points, where `blocks` stand on the floor.
    """

    target: Motion
    skipped: np.ndarray | bool = False
    levels: np.ndarray | float = 0.0
    blocks: Sequence[Support] = ()
