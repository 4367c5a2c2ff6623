"""The height of the ground under each stance of a capture, inferred from the motion when no props are given."""

import numpy as np

from ..network import ContactProbabilities
from ..parts import SEAT
from .footholds import Footholds
from .ledges import find_ledges
from .seats import measure_seat_height
from .stances import PartPaths, Stance, find_foot_stances, stances_to_mask
from .steps import infer_step_levels


def infer_footholds(
    paths: PartPaths, probabilities: ContactProbabilities, seats: list[Stance], carried: np.ndarray
) -> tuple[Footholds, list[Stance]]:
    """The footholds outside the `carried` (T,) frames, and the stances that may or may not be on a ledge."""
    stances = find_foot_stances(paths, probabilities, stances_to_mask(seats, len(carried)) | carried)
    levels, doubtful = np.zeros(0), []
    if stances:
        levels = infer_step_levels(paths, stances)
        ledges, is_doubtful = find_ledges(paths, stances, levels)
        levels, doubtful = levels + ledges, [stances[index] for index in np.flatnonzero(is_doubtful)]
    under = Footholds(stances, levels.tolist()).table(len(carried))[:, SEAT]
    seat_levels = [under[seat.frames].min() + measure_seat_height(paths, seat) for seat in seats]
    return Footholds(stances + seats, levels.tolist() + seat_levels), doubtful
