"""The in-betweener's hyperparameters. Its architecture is fixed by `UNet`, which the engine also builds."""

from dataclasses import dataclass

from ..command import Steps
from ..loop import MuonLoopConfig


@dataclass(frozen=True)
class InbetweenerConfig(MuonLoopConfig):
    """The model card has the shipped run's flags. Loss weights are relative to the joints' error in metres."""

    steps: Steps = 3000
    learning_rate: float = 2.5e-3
    checkpoint_steps: int = 300
    batch_size: int = 128
    variants_per_clip: int = 4
    """Of each studio clip. A rough clip has one, so it weighs that much less."""
    remixed_share: float = 0.5
    """The share of variants that are remixed. The others change only in pace, so their contacts stay exact."""
    noisy_share: float = 0.25
    """The share of clips that are given capture's pose errors."""
    min_span_frames: int = 3
    max_span_frames: int = 36
    """The shortest and the longest hidden span."""
    keypoint_share: float = 0.25
    """The share of a batch that has keypoints."""
    pure_noise_share: float = 0.8
    """The share of a batch at the first diffusion step. That step matters most, and the default take has no other."""
    rotation_weight: float = 0.12
    path_weight: float = 0.25
    velocity_weight: float = 1.5
    error_spans: int = 400
    """Spans of the training clips that give the covariance of the errors."""
    checkpoint_spans: int = 100
    held_out_spans: int = 1000
    filmed_spans: int = 100
    """Held-out spans that are evaluated at each checkpoint, at the end, and at the end with a camera."""
