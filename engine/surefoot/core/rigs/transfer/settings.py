"""The tuned numbers of a retarget."""

from dataclasses import dataclass, field

Fade = tuple[float, float]
"""A goal counts fully up to the first value, and not at all from the second."""


def _list_compliances() -> dict[str, tuple[float, float, float]]:
    even = {"pelvis": 0.1, "spine1": 0.2, "spine2": 0.2, "spine3": 0.1, "neck": 0.6, "head": 0.4, "collar": 0.3}
    even |= {"hip": 1.0, "shoulder": 1.5, "wrist": 1.0, "ankle": 0.0, "foot": 0.0}
    return {part: (value,) * 3 for part, value in even.items()} | {"knee": (2.0, 0.0, 0.0), "elbow": (0.0, 2.0, 0.0)}


@dataclass(frozen=True)
class TransferSettings:
    """Lengths are metres on an average adult."""

    # The path (`body`)
    longest_flight_seconds: float = 1.3
    """A rise of the whole body that lasts longer is the ground's."""
    standing_band: float = 0.03
    """The parts within about this height of the lowest decide the body's height."""

    largest_nodding_head: float = 0.33
    """Its radius, as a share of the trunk's length. A larger one nods less, or it would sweep through the arms."""

    # Goals (`goals`)
    foot_height: Fade = (0.1, 0.35)
    part_height: Fade = (0.04, 0.1)
    """Above the ground."""
    hands_gap: Fade = (0.06, 0.16)
    """Between the two hands. It is wide, because a capture's clap seldom quite closes."""
    touch_gap: Fade = (0.02, 0.07)
    touch_speed: Fade = (0.4, 1.2)
    """In m/s. A hand that brushes past a thigh is not touching it."""
    touch_slack: tuple[float, float] = (0.01, 0.03)
    """How far a hand may be from where it touched the other arm, and the body."""
    touch_reach: Fade = (0.6, 1.0)
    """The way to that place, as a share of the arm's length."""
    release_travel: float = 0.15
    """A hand or foot that was held in place has caught up with its limb after moving about this far."""
    most_overlaps: int = 6
    side_weight: float = 1.2
    """Of the side that a limb was on in the source, beside the nearest way out of an overlap."""
    obstacle_weight: float = 25.0
    """Of keeping out of the ground, beside the other goals."""

    # Contacts (`contacts`). Lengths are shares of the leg's.
    contact_gap: float = 0.06
    """A part that ends up this much higher than the source's has lost its contact."""
    raised_contact: float = 0.15
    """A part this far above the body's lowest point is on a step, a seat or a bar."""
    stand_in_height: float = 0.02
    shortest_contact_seconds: float = 0.1

    # Solving (`solver`)
    iterations: int = 4
    most_goals: int = 22
    """In one frame."""
    most_turn: float = 0.9
    """Radians by which a correction turns a shoulder."""
    limit_softness: float = 0.01
    """Radians past its range by which a joint is asked to turn, at which it becomes half as compliant."""
    allowed_depth: float = 0.02
    damping: float = 0.03
    most_step: float = 0.3
    """That one goal may ask for in one iteration, as a share of the arm's length."""
    smoothing_seconds: float = 0.1
    root_compliance: tuple[float, float, float] = (0.08, 0.08, 0.25)
    compliances: dict[str, tuple[float, float, float]] = field(default_factory=_list_compliances)
    """Radians by which a joint gives way about each of its axes, as the root gives way by `root_compliance`."""


TRANSFER_SETTINGS = TransferSettings()
