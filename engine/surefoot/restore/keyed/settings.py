"""The tuned numbers of hand-keyed work. Lengths are an average adult's."""

from dataclasses import dataclass
from typing import NamedTuple


class JointSpring(NamedTuple):
    """When `option` is 1, each `joint` of this kind swings at `frequency` Hz, and lags by at most `widest` radians."""

    option: str
    joint: str
    frequency: float
    widest: float


@dataclass(frozen=True)
class KeyedSettings:
    # Stances and flights
    touching: float = 0.035  # m above the ground within which a key pose is meant to be on it
    sinking: float = 0.08  # m by which the key poses that stand on the floor may differ in height
    slip: float = 0.1  # m that a foot on the ground may move between two keys, and still be meant to stay
    slip_speed: float = 0.35  # m/s, the same between close keys
    slip_speed_share: float = 0.3  # and more, as a share of the body's speed
    shortest_slide: float = 0.35  # m along the ground from which that is meant
    raised_slip: float = 0.04  # m, for a part that may rest on something unseen
    raised_slip_speed: float = 0.15  # m/s
    raised_stance_seconds: float = 0.7  # a whole pose that is held in the air for less is a jump's hang time
    leg_reach: float = 0.97  # of a straight leg, up to which a foot goes on pushing after its last key on the ground
    longest_flight: float = 2.5  # s; anything longer flies, and is left as it is
    # Jumps
    height_change: float = 0.01  # m; a flight is not retimed for less
    missed_height: float = 0.12  # m; a jump that would still be further from its top is left as it is
    stride_rise: float = 0.15  # m; a lower flight from one foot to the other is a stride, and keeps its timing
    reported_change: float = 0.03  # m of a jump's top that the user is told about
    push_seconds: tuple[float, float] = (0.13, 0.7)  # the shortest and the longest push-off or landing
    push_time: float = 2.4  # times its depth over its speed that one takes. A constant force would give 2
    lowered_frames: float = 0.35  # by which rounding may lengthen a flight, so that its ends are lower
    lifted: float = 0.01  # m above its key from which a take-off pose is in the air
    deepest_lowering: float = 0.03  # m
    retiming_reach: float = 0.7  # s over which the frames that a flight gives up are spread
    fastest_retiming: float = 0.4  # of its length that any other part of the clip keeps
    # Held poses: the error that costs 1 at a key
    held_turn: float = 0.005  # rad, of a joint
    held_leg_turn: float = 0.01  # rad; legs must give way to the floor
    held_place: float = 0.004  # m, of the pelvis
    held_top: float = 0.002  # m, of the pelvis's height at a jump's top
    inbetween_freedom: float = 0.45  # by which `Options.closeness` is lower between the keys
    # Pins
    pin_ease: float = 0.3  # s in which a limb goes to its pin, and comes back
    pin_snap: float = 0.06  # m; a part that is down stays on its ground if the pin is this near to it
    pin_miss: float = 0.02  # m; a pin that the optimiser misses by more is out of reach
    lean: float = 0.45  # m that the body can bring a limb nearer to a pin, by leaning or crouching
    step_mobility: float = 0.15  # how readily the path is moved in a step, where a flight has 1
    fastest_detour: float = 3.0  # m/s that a flight's speed may change to land on a pin
    # Loose parts
    damping_ratio: float = 0.4
    release_seconds: float = 0.1  # in which an arm that bears weight becomes loose again
    springs: tuple[JointSpring, ...] = (  # from the trunk outward
        *(JointSpring("loose_spine", f"spine{number}", 3.4, 0.15) for number in (1, 2, 3)),
        JointSpring("loose_head", "neck", 4.0, 0.25),
        JointSpring("loose_head", "head", 5.0, 0.15),
        JointSpring("loose_arms", "shoulder", 2.0, 0.6),
        JointSpring("loose_arms", "elbow", 2.4, 0.6),
        JointSpring("loose_arms", "wrist", 3.2, 0.6),
    )


KEYED_SETTINGS = KeyedSettings()
