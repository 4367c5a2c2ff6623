"""Pins: places that a hand or a foot must keep. Like `options`, this module imports no numpy."""

from dataclasses import dataclass

PIN_PARTS = ("left_hand", "right_hand", "left_foot", "right_foot")
MOST_PINS = 1000

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Pin:
    """`part`, one of `PIN_PARTS`, is at `place` in frames `first` to `last`, inclusive and counted from 0.

    What is pinned is the middle of the palm, or the sole under the ball of the foot.
    place: in metres in the Z-up world: one point, or one for each of the frames. None is where the part is in `first`.
    """

    part: str
    first: int
    last: int
    place: Point | tuple[Point, ...] | None = None


def name_pin(pin: Pin, index: int) -> str:
    """The start of a sentence. It has no frames, since each interface counts them from its own first."""
    return f"Pin {index + 1} ({pin.part.replace('_', ' ')})"
