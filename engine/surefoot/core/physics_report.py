"""What the physics tells about its part of a restore."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Span:
    """Frames `first` to `last`, inclusive and counted from 0, and in a few words what help they needed."""

    first: int
    last: int
    help: str


@dataclass(frozen=True)
class PhysicsReport:
    """
    simulated_share: the part of the frames, 0 to 1, that came out of the simulator.
    residual_force_bw: for each frame, the helping force and torque (over 1 m) on the root, in body weights.
    settling_mm: how far, on average, making the contacts exact moved the simulated joints.
    tilt_deg: how far the capture's floor was from level.
    """

    simulated_share: float
    residual_force_bw: list[float]
    helped_spans: list[Span]
    settling_mm: float
    tilt_deg: float

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "PhysicsReport":
        return cls(**{**data, "helped_spans": [Span(**span) for span in data["helped_spans"]]})
