"""The height of the ground under each stance of a capture, inferred from the motion when no props are given."""

import numpy as np

from ..network import ContactProbabilities
from ..parts import SEAT
from .footholds import Footholds
from .ledges import find_ledges
from .seats import measure_seat_height
from .slopes import find_slopes
from .stances import PartPaths, Stance, find_foot_stances, stances_to_mask
from .steps import infer_step_levels


def infer_footholds(
    paths: PartPaths, probabilities: ContactProbabilities, seats: list[Stance], ignored: np.ndarray
) -> tuple[Footholds, list[Stance]]:
    """The footholds outside the `ignored` (T,) frames, and the stances that may be on a ledge or a slope."""
    stances = find_foot_stances(paths, probabilities, stances_to_mask(seats, len(ignored)) | ignored)
    levels, doubtful = np.zeros(0), []
    if stances:
        levels = infer_step_levels(paths, stances)
        slopes, may_slope = (0.0, False) if levels.any() else find_slopes(paths, stances)
        ledges, is_doubtful = find_ledges(paths, stances, levels + slopes)
        levels += slopes + ledges
        doubtful = [stances[index] for index in np.flatnonzero(is_doubtful | may_slope)]
    under = Footholds(stances, levels.tolist()).table(len(ignored))[:, SEAT]
    seat_levels = [under[seat.frames].min() + measure_seat_height(paths, seat) for seat in seats]
    return Footholds(stances + seats, levels.tolist() + seat_levels), doubtful
