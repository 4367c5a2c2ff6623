"""The get-up model's hyperparameters."""

from dataclasses import dataclass

from ..command import Steps
from ..loop import LoopConfig


@dataclass(frozen=True)
class GetUpModelConfig(LoopConfig):
    """The defaults trained models/get_up.npz. Loss weights are relative to the squared distance from the reference."""

    steps: Steps = 12000
    """The ways take turns."""
    learning_rate: float = 1.5e-3
    width: int = 16
    """Hidden units, and so the ways in which the spline can depend on the skeleton and the style."""
    styles: int = 21
    """References for each way, evenly spaced from style -1 to 1."""
    splay_share: float = 0.5
    """How much of the legs' recorded twist and spread is kept. The performer kneels with one knee far out."""
    extremity_weight: float = 0.15
    """The weight of wrists and toes in the distance. The corpus's wrists are often rigid, and its toes are made up."""
    velocity_weight: float = 15.0
    acceleration_weight: float = 150.0
    hovering_weight: float = 30.0
    straying_weight: float = 25.0
    sliding_weight: float = 20.0
    scuffing_weight: float = 4.0
    balance_weight: float = 8.0
    jerk_weight: float = 1500.0
    self_collision_weight: float = 6.0
    contact_height: float = 0.03
    """Metres. A point lower than this counts as touching the floor."""
    support_margin: float = 0.04
    """Metres beyond the touching points at which a hand or foot can still bear weight."""
