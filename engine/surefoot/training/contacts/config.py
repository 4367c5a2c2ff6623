"""The contact network's hyperparameters."""

from dataclasses import dataclass

from ..command import Steps
from ..loop import LoopConfig


@dataclass(frozen=True)
class ContactNetworkConfig(LoopConfig):
    """The defaults trained models/contacts.npz."""

    steps: Steps = 8000
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    batch_size: int = 24
    body_width: int = 112
    """Channels in the layers that read the whole body."""
    part_width: int = 24
    """Channels in the layers that read one part."""
    dropout: float = 0.08
    contact_weight: float = 4.0
    """The weight of the contact loss. The flight loss has weight 1."""
    window_frames: int = 64
    """Labelled frames in an example."""
    acrobatics_share: float = 0.14
    """The share of examples in which a jump is turned into a flip or a roll."""
    reversed_share: float = 0.1
    """The share that is played backwards, which obeys the same physics."""
    slowed_share: float = 0.07
    """The share that is slowed almost to a stop. The corpus seldom shows a foot held still in the air."""
    buffer_size: int = 6000
    """Examples kept for reuse, because making one costs more than training on it."""
    new_examples_per_step: int = 4
    held_out_examples: int = 500
