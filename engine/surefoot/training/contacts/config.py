"""The contact network's hyperparameters."""

from dataclasses import dataclass

from ..command import Steps
from ..loop import MuonLoopConfig


@dataclass(frozen=True)
class ContactNetworkConfig(MuonLoopConfig):
    """models/contacts.md says how the shipped weights were trained."""

    steps: Steps = 2400
    learning_rate: float = 2e-3
    weight_decay: float = 0.05
    decay_share: float = 0.8
    checkpoint_steps: int = 400
    batch_size: int = 32
    fresh: bool = False
    """Start from random weights of the two widths below, and not from the shipped network."""
    body_width: int = 112
    """Channels in the layers that read the whole body."""
    part_width: int = 24
    """Channels in the layers that read one part."""
    dropout: float = 0.04
    contact_weight: float = 4.0
    """The weight of the contact loss. The flight loss has weight 1."""
    window_frames: int = 64
    """Labelled frames in an example."""
    rough_weight: float = 0.1
    """How often a frame of a retargeted clip is drawn, against a frame of a sound one."""
    props_share: float = 0.17
    """The share of examples from clips among props. Those that no share names are from clips on the floor."""
    water_share: float = 0.012
    acrobatics_share: float = 0.11
    """The share of examples in which a jump is turned into a flip or a roll."""
    ledge_share: float = 0.04
    """The share in which a jump lands on another level, or goes higher."""
    vault_share: float = 0.015
    posed_share: float = 0.12
    """The share that is posed to hang, sit, ride, lean, lie, swim or glide."""
    carried_share: float = 0.04
    """The share of the recorded examples that is carried along, as on skates or a vehicle."""
    cut_share: float = 0.15
    """The share of all examples that starts or ends abruptly: in a flight, if there is one."""
    reversed_share: float = 0.1
    """The share that is played backwards, which obeys the same physics."""
    slowed_share: float = 0.1
    """The share in slow motion. With no flight it may almost stop: the corpus seldom holds a foot still in the air."""
    faultless_share: float = 0.1
    """The share that gets no capture errors, like finished animation."""
    buffer_size: int = 6000
    """Examples kept for reuse, because making one costs more than training on it."""
    new_examples_per_step: int = 7
    held_out_examples: int = 500
    """Of each kind that the log scores."""
