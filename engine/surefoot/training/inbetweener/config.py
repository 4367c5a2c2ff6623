"""The in-betweener's hyperparameters. Its architecture is fixed by `UNet`, which the engine also builds."""

from dataclasses import dataclass

from ..command import Steps
from ..loop import MuonLoopConfig


@dataclass(frozen=True)
class InbetweenerConfig(MuonLoopConfig):
    """The defaults trained models/inbetweener.npz. Loss weights are relative to the joints' error in metres."""

    steps: Steps = 3000
    learning_rate: float = 2.5e-3
    checkpoint_steps: int = 300
    batch_size: int = 128
    variants_per_clip: int = 10
    """Remixed copies of each clip. They have no masks."""
    max_rendered_frames: int = 240
    """Frames of each clip that get masks. Their ViT features are the slowest part of the dataset."""
    noisy_share: float = 0.4
    """The share of clips that are given capture's pose errors."""
    min_span_frames: int = 3
    max_span_frames: int = 36
    """The shortest and the longest hidden span."""
    keypoint_share: float = 0.3
    mask_share: float = 0.18
    """The shares of a batch that have keypoints, and masks."""
    pure_noise_share: float = 0.7
    """The share of a batch at the first diffusion step. That step matters most, and the default take has no other."""
    rotation_weight: float = 0.12
    path_weight: float = 0.25
    velocity_weight: float = 1.5
    mask_weight: float = 0.03
    checkpoint_spans: int = 200
    held_out_spans: int = 1000
    """Held-out spans that are evaluated at each checkpoint, and at the end."""
