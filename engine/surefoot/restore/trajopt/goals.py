"""What an animator asks of the optimiser: poses to hold, and places for hands and feet."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Goals:
    """
    holds: (T, unknowns) the inverse of the error from the reference that costs 1. Zero where nothing is held.
    places: (T, 4, 3) where each of `PIN_PARTS` must be, and NaN along the axes on which it is free.
    """

    holds: np.ndarray
    places: np.ndarray

    def __getitem__(self, frames: slice) -> "Goals":
        return Goals(self.holds[frames], self.places[frames])
