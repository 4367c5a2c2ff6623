"""The numbers of the synthetic stumbles that are fitted to recorded people, by `fitting.py`."""

from typing import NamedTuple


class Reflexes(NamedTuple):
    """All are positive. People were recorded only in forward staggers, so the legs' numbers apply only to those."""

    # The first step from standing.
    patience: float = 0.155  # metres that the body tips before it steps
    foresight: float = 0.0853  # seconds ahead at which that is judged
    # Running a shove out.
    running_from: float = 0.813  # m/s
    running_share: float = 2.2  # share of the speed past that which a step leaves for the next ones
    # The trunk.
    lean_rate: float = 9.32  # rad/s
    lean_with_fall: float = 0.399  # radians for each metre of the stepper's shortfall
    # The arms.
    arm_lag: float = 0.333  # share of the shoulders' own acceleration that the hands do not follow
    arm_swing: float = 0.89  # radians against the legs, for each metre between the feet
    arm_trail: float = 0.49  # radians behind, for each metre of shortfall
    arm_spread: float = 0.143  # radians outward, at the greatest urgency
    elbow_bend: float = 0.428  # radians, likewise
