"""The height of the ground under each stance, inferred from the motion when no props are given."""

from ..network import ContactProbabilities
from ..parts import SEAT
from .footholds import Footholds
from .seats import measure_seat_height
from .stances import PartPaths, Stance, find_foot_stances, stances_to_mask
from .steps import infer_step_levels


def infer_footholds(paths: PartPaths, probabilities: ContactProbabilities, seats: list[Stance]) -> Footholds:
    stances = find_foot_stances(paths, probabilities, stances_to_mask(seats, len(paths.heights)))
    feet = Footholds(stances, infer_step_levels(paths, stances).tolist() if stances else [])
    under = feet.table(len(paths.heights))[:, SEAT]
    return Footholds(
        stances + seats, feet.levels + [under[seat.frames].min() + measure_seat_height(paths, seat) for seat in seats]
    )
