"""The ground under each part, when no props are given."""

from ..network import ContactProbabilities
from ..parts import SEAT
from .footholds import Footholds
from .seats import measure_seat_height
from .stances import PartPaths, Stance, find_foot_stances, stances_to_mask
from .steps import infer_step_levels


def infer_footholds(trace: PartPaths, probabilities: ContactProbabilities, seats: list[Stance]) -> Footholds:
    stances = find_foot_stances(trace, probabilities, stances_to_mask(seats, len(trace.heights)))
    feet = Footholds(stances, infer_step_levels(trace, stances).tolist() if stances else [])
    under = feet.table(len(trace.heights))[:, SEAT]
    return Footholds(
        stances + seats, feet.levels + [under[seat.frames].min() + measure_seat_height(trace, seat) for seat in seats]
    )
