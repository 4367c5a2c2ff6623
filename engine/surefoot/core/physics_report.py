"""The part of a restore's report that comes from the simulation."""

from dataclasses import dataclass, field
from typing import Any

CONTACT_PARTS = (
    "left_foot", "right_foot", "left_knee", "right_knee", "left_elbow", "right_elbow", "left_hand", "right_hand",
    "seat", "back", "head",
)  # fmt: skip
MAX_RESIDUAL_BW, MAX_MEAN_RESIDUAL_BW = 0.3, 0.05
"""Body weights of residual force that a successful clip may use in any frame, and on average."""
MAX_TRACKING_ERROR_MM = 40.0
MAX_JOINT_EXCESS_DEG = 2.0
"""Past a joint's range, which the optimiser holds with a spring and not with a stop."""
MEAN_RESIDUAL_LIMIT, TRACKING_LIMIT, JOINT_LIMIT = "mean helping force", "tracking error", "joint range"
"""The names in `PhysicsReport.exceeded_limits`."""


@dataclass(frozen=True)
class HelpedSpan:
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
    contacts: for each frame, a row [part, x, y, z, fx, fy, fz] for each part that is down or bears a force: its
        index in `CONTACT_PARTS`, where the ground, a prop or a person acts on it in the result's world, and how hard,
        in body weights.
        The force is the simulator's, so it is zero in frames that were not simulated.
    succeeded: whether the clip was simulated in one run, and exceeded no limit.
    tracking_error_mm: how far, on average and about the pelvis, the simulated joints were from those it tracked.
    peak_torque_share: the greatest torque that a joint gave, over a human's limit.
    exceeded_limits: each limit that the clip exceeded, in a few words.
    adaptation_seconds: how long the controller was adapted to this clip. Only "best" quality does that.
    """

    simulated_share: float
    residual_force_bw: list[float]
    helped_spans: list[HelpedSpan]
    settling_mm: float
    tilt_deg: float
    contacts: list[list[list[float]]] = field(default_factory=list)
    succeeded: bool = False
    tracking_error_mm: float = 0.0
    peak_torque_share: float = 0.0
    quality: str = "fast"
    adaptation_seconds: float = 0.0
    exceeded_limits: list[str] = field(default_factory=list)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "PhysicsReport":
        return cls(**{**data, "helped_spans": [HelpedSpan(**span) for span in data["helped_spans"]]})
