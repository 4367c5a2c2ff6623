"""The ground under each part, when no props are given."""

from ..contacts.network import Chances
from ..contacts.parts import SEAT
from .footholds import Footholds
from .seats import seat_height
from .stances import Stance, Trace, covered, foot_stances
from .steps import step_levels


def inferred_footholds(trace: Trace, chances: Chances, seats: list[Stance]) -> Footholds:
    stances = foot_stances(trace, chances, covered(seats, len(trace.heights)))
    feet = Footholds(stances, step_levels(trace, stances).tolist() if stances else [])
    under = feet.table(len(trace.heights))[:, SEAT]
    return Footholds(
        stances + seats, feet.levels + [under[seat.frames].min() + seat_height(trace, seat) for seat in seats]
    )
