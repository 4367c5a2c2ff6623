"""The numbers of the synthetic stumbles that are fitted to recorded people, by `fitting.py`."""

from typing import NamedTuple


class Reflexes(NamedTuple):
    """All are positive. People were recorded only in forward staggers, so the legs' numbers apply only to those."""

    # The first step from standing.
    patience: float = 0.159  # metres that the body tips before it steps
    foresight: float = 0.0894  # seconds ahead at which that is judged
    # Running a shove out.
    running_from: float = 0.841  # m/s
    running_share: float = 1.8  # share of the speed past that which a step leaves for the next ones
    # The trunk.
    lean_rate: float = 8.58  # rad/s
    lean_with_fall: float = 0.412  # radians for each metre of the stepper's shortfall
    # The arms.
    arm_lag: float = 0.36  # share of the shoulders' own acceleration that the hands do not follow
    arm_swing: float = 0.774  # radians against the legs, for each metre between the feet
    arm_trail: float = 0.417  # radians behind, for each metre of shortfall
    arm_spread: float = 0.164  # radians outward, at the greatest urgency
    elbow_bend: float = 0.439  # radians, likewise
